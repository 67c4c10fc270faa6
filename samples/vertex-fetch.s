; The fetch shader of vertex-fetch.ws. s[2:3] points at a V# for each attribute.
s_load_dwordx4 s[8:11], s[2:3], 0
s_load_dwordx4 s[12:15], s[2:3], 4
s_waitcnt lgkmcnt(0)
buffer_load_format_xy v[4:5], v0, s[8:11], 0 idxen
buffer_load_format_xyzw v[8:11], v0, s[12:15], 0 idxen
s_waitcnt vmcnt(0)
s_setpc_b64 s[0:1]
