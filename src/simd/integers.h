/* Operations on vi, LANES 32-bit integers that wrap around, as GCC's and Clang's vector operators.
 * A kernel set with integer screens adds these:
 *
 *   i_set, i_to_float, f_round (to nearest), f_abs, f_div
 *   i_dot2(sum, a, b)  sum plus the products of each lane's two int16
 *   i_dot4(sum, a, b)  the same for four bytes, only where the CPU has it
 *   i_short_dot4       or else this, whose sum is two int16, each for two bytes; with i_short_negate
 *   BIASED             the side that must have unsigned bytes, as a's, and so has 128 added
 */
#define i_add(a, b) ((a) + (b))
#define i_and(a, b) ((a) & (b))
#define i_xor(a, b) ((a) ^ (b))
#define i_shift(a, bits) ((a) << (bits))
#define i_as_float(a) ((vf)(a))
#define f_as_int(a) ((vi)(a))
