// The standard work-item functions.
kernel void reverse(global uint *out, local uint *row)
{
    size_t x = get_local_id(0), width = get_local_size(0);
    row[x] = get_global_id(0) + 100 * get_group_id(1) + 1000 * get_num_groups(1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = row[width - 1 - x];
}
