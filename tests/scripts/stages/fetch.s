; Loads a vertex's two floats through the table at s[2:3].
s_load_dwordx4 s[4:7], s[2:3], 0
s_waitcnt lgkmcnt(0)
buffer_load_format_xy v[4:5], v0, s[4:7], 0 idxen
s_waitcnt vmcnt(0)
s_setpc_b64 s[0:1]
