/* Operations a lane at a time, for kernel sets that have no instruction for them. */

INLINE vf f_look_up(const float *table, ptrdiff_t size, const int32_t *index)
{
    (void)size;
    float values[LANES];
    for (int i = 0; i < LANES; i++)
        values[i] = table[index[i]];
    return f_load(values);
}

/* Writes first + i for each set bit i and returns how many. May write LANES entries. */
INLINE int list_bits(uint32_t bits, int32_t first, int32_t *list)
{
    int count = 0;
    for (int i = 0; i < LANES; i++) {
        list[count] = first + i;
        count += bits >> i & 1;
    }
    return count;
}

/* Four floats, repeated to fill the vector. */
INLINE vf f_load_quad(const float *p)
{
    float values[LANES];
    for (int i = 0; i < LANES; i++)
        values[i] = p[i % 4];
    return f_load(values);
}

/* The first four of a, then the first four of b. */
INLINE vd d_join(vd a, vd b)
{
    memcpy((char *)&a + sizeof a / 2, &b, sizeof b / 2);
    return a;
}

INLINE void f_store_part(float *p, vf a, int count) { memcpy(p, &a, count * sizeof *p); }
INLINE void d_store_part(double *p, vd a, int count) { memcpy(p, &a, count * sizeof *p); }
