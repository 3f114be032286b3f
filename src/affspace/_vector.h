/* The innermost loops, written once on vector types and compiled for every instruction set.
 *
 * This file includes itself once for each level and precision, with these names set:
 *
 *   real, vec, ivec   the number type, a vector of them, and a vector of integers as wide
 *   LANES             the numbers in a vec; 1 at the plain level, where a vec is a real
 *   LOOP, INLINE      how to declare a function that Cython calls, and one that loops call
 *   NAME(f)           f's name in this instance
 *
 * CALL(f, x, ...) runs the instance for the current level and for the type that x points to.
 */
#if !defined(LEVEL) /* ---- Once: dispatch, and the list of levels ---- */

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 8)
#define HAS_VECTORS 1
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PREFETCH(x, bytes) __builtin_prefetch((void *)((uintptr_t)(x) + (bytes)), 0, 2)
#define EACH(i, n) _Pragma("GCC unroll 16") for (int i = 0; i < (n); i++)
#define PRAGMA(text) _Pragma(#text)
#define SUM_INTO(total) PRAGMA(omp simd reduction(+ : total))
#else
#define SUM_INTO(total)
#define HAS_VECTORS 0
#define ALWAYS_INLINE inline
#define PREFETCH(x, bytes) ((void)0)
#define EACH(i, n) for (int i = 0; i < (n); i++)
#endif
#if HAS_VECTORS && defined(__x86_64__) && !defined(_MSC_VER)
#define HAS_AVX 1
#else
#define HAS_AVX 0
#endif

/* 0: plain loops; 1: SSE2 or NEON; 2: AVX2 with FMA; 3: AVX-512. */
static int vector_level;

static int best_vector_level(void) {
#if HAS_AVX
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") ? 3 : 2;
#endif
    return HAS_VECTORS;
}

#if HAS_AVX
#include <immintrin.h>
#define PICK(f) (vector_level == 3 ? f##3 : vector_level == 2 ? f##2 : vector_level ? f##1 : f##0)
#elif HAS_VECTORS
#define PICK(f) (vector_level ? f##1 : f##0)
#else
#define PICK(f) f##0
#endif
#define CALL(f, x, ...) _Generic(*(x), float: PICK(f##_4_), double: PICK(f##_8_))(x, __VA_ARGS__)

#define LANES_AT(level, size) ((level) ? (8 << (level)) / (int)(size) : 1)
#define RADIX_AT(level) ((level) == 3 ? 16 : 8) /* the vectors that half of the registers hold */
#define SUMS 8       /* the vectors of outputs that one walk along a sparse row makes */
#define DIGIT_BITS 7 /* the bits of a column's number that index one table of signs */

#define FOR(i, n) for (ptrdiff_t i = 0; i < (n); i++) /* EACH, but not unrolled */
enum { PRODUCT, SQUARE, ABSOLUTE }; /* the term of a sum over features: a b, (a - b)^2, |a - b| */

/* The SRHT's random sign for a column, 1 for minus: the top bit of SplitMix64's output. */
static inline uint64_t column_sign(uint64_t seed, uint64_t column) {
    uint64_t z = seed + column * 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    return (z ^ z >> 27) * 0x94D049BB133111EBu >> 63;
}

#define JOIN_(f, size, level) f##_##size##_##level
#define JOIN(f, size, level) JOIN_(f, size, level)
#define NAME(f) JOIN(f, REAL_SIZE, LEVEL)
#define LOOP static inline TARGET
#define INLINE static ALWAYS_INLINE TARGET
#define LANES (LEVEL ? (8 << LEVEL) / REAL_SIZE : 1)
#define RADIX RADIX_AT(LEVEL)
#define real NAME(real)
#define vec NAME(vec)
#define ivec NAME(ivec)
#define LOAD NAME(load)
#define STORE NAME(store)
#define SPLAT(x) ((real)(x) - (vec){0})

#define LEVEL 0
#define TARGET
#include "_vector.h"
#if HAS_VECTORS
#define LEVEL 1
#define TARGET
#include "_vector.h"
#endif
#if HAS_AVX
#define LEVEL 2
#define TARGET __attribute__((target("avx2,fma")))
#include "_vector.h"
#define LEVEL 3
#define TARGET __attribute__((target("avx2,fma,avx512f,avx512dq")))
#include "_vector.h"
#endif
#undef real
#undef vec
#undef ivec

#elif !defined(REAL_SIZE) /* ---- Once a level: both precisions ---- */

#define REAL_SIZE 4
typedef float real;
typedef int32_t NAME(integer);
typedef uint32_t NAME(word);
#include "_vector.h"
#define REAL_SIZE 8
typedef double real;
typedef int64_t NAME(integer);
typedef uint64_t NAME(word);
#include "_vector.h"
#undef LEVEL
#undef TARGET

#else /* ---- Once a level and precision: the loops ---- */

#if LEVEL
typedef real vec __attribute__((vector_size(8 << LEVEL)));
typedef NAME(integer) ivec __attribute__((vector_size(8 << LEVEL)));
typedef NAME(word) NAME(words) __attribute__((vector_size(8 << LEVEL)));
#else
typedef real vec;
typedef NAME(word) NAME(words);
typedef NAME(integer) ivec;
#endif

/* Neither needs an aligned address. */
INLINE vec LOAD(const void *x) { vec v; memcpy(&v, x, sizeof v); return v; }
INLINE void STORE(real *x, vec v) { memcpy(x, &v, sizeof v); }

/* One stage of the transform, (a, b) -> (a + b, a - b), on vectors `step` apart. */
INLINE void NAME(stage)(vec *v, int count, int step, vec one) {
    EACH(i, count) if (i & step) {
        vec a = v[i ^ step], b = v[i];
        v[i ^ step] = a + b;
        v[i] = a - b * one;
    }
}

#if LEVEL
/* The same on the lanes `step` apart within each vector. */
INLINE void NAME(lane_stage)(vec *v, int step) {
    vec sign = {0};
    ivec partner = {0};
    EACH(l, LANES) sign[l] = l & step ? -1 : 1, partner[l] = (l ^ step) % LANES;
    EACH(i, RADIX) {
#ifdef __clang__
        vec other = {0};
        EACH(l, LANES) other[l] = v[i][partner[l]];
#else
        vec other = __builtin_shuffle(v[i], partner);
#endif
        v[i] = v[i] * sign + other;
    }
}
#endif

/* In each leaf of RADIX * LANES numbers, multiply by `signs` if given, then run the stage for
 * each distance that is a bit of `distances`. `count` is a whole number of leaves. */
LOOP void NAME(leaves)(const real *x, const real *signs, real *y, ptrdiff_t count,
                       ptrdiff_t distances, real scale) {
    for (ptrdiff_t at = 0; at < count; at += RADIX * LANES) {
        vec v[RADIX];
        EACH(i, RADIX) v[i] = LOAD(x + at + i * LANES);
        if (signs) { EACH(i, RADIX) v[i] *= LOAD(signs + at + i * LANES); }
#if LEVEL
        /* This is the pass that reads memory first, and it is too busy to keep the bus full. */
        EACH(i, (int)sizeof v / 64) PREFETCH(x + at, 8192 + 64 * i);
        EACH(s, 4) if (1 << s < LANES && distances & 1 << s) NAME(lane_stage)(v, 1 << s);
#endif
        EACH(s, 4) if (1 << s < RADIX && distances & LANES << s)
            NAME(stage)(v, RADIX, 1 << s, SPLAT(1));
        if (scale != 1) { EACH(i, RADIX) v[i] *= scale; }
        EACH(i, RADIX) STORE(y + at + i * LANES, v[i]);
    }
}

INLINE void NAME(columns_of)(const real *x, ptrdiff_t x_stride, real *y, ptrdiff_t y_stride,
                             ptrdiff_t width, int radix, real scale) {
    /* A 1 that the compiler cannot see sends the differences to the idle multiply-add units. */
    const vec one = SPLAT(LEVEL < 2 || vector_level);
    for (const real *end = x + width; x < end; x += LANES, y += LANES) {
        vec v[RADIX];
        EACH(i, radix) v[i] = LOAD(x + i * x_stride);
        EACH(s, 4) if (1 << s < radix) NAME(stage)(v, radix, 1 << s, one);
        if (scale != 1) { EACH(i, radix) v[i] *= scale; }
        EACH(i, radix) STORE(y + i * y_stride, v[i]);
    }
}

LOOP void NAME(whole_columns)(const real *x, ptrdiff_t x_stride, real *y, ptrdiff_t y_stride,
                              ptrdiff_t width, int radix, real scale) {
    if (radix == 2) NAME(columns_of)(x, x_stride, y, y_stride, width, 2, scale);
    else if (radix == 4) NAME(columns_of)(x, x_stride, y, y_stride, width, 4, scale);
    else if (radix == 8) NAME(columns_of)(x, x_stride, y, y_stride, width, 8, scale);
    else NAME(columns_of)(x, x_stride, y, y_stride, width, RADIX, scale);
}

/* Transform `width` columns of `radix` rows. NumPy aligns to 16 bytes only, so the aligned middle
 * runs by itself; the vector at each end overlaps it, and is made first and stored last. */
LOOP void NAME(columns)(const real *x, real *y, ptrdiff_t stride, ptrdiff_t width, int radix,
                        real scale) {
    if (width < LANES) {
#if LEVEL > 1
        JOIN(columns, REAL_SIZE, 1)(x, y, stride, width, radix, scale);
#else
        JOIN(whole_columns, REAL_SIZE, 0)(x, stride, y, stride, width, radix, scale);
#endif
        return;
    }
    vec head[RADIX], tail[RADIX];
    ptrdiff_t start = stride % LANES ? 0 : (0 - (uintptr_t)y) / REAL_SIZE % LANES;
    ptrdiff_t rest = (width - start) % LANES, last = width - LANES;
    if (start) NAME(whole_columns)(x, stride, (real *)head, LANES, LANES, radix, scale);
    if (rest) NAME(whole_columns)(x + last, stride, (real *)tail, LANES, LANES, radix, scale);
    NAME(whole_columns)(x + start, stride, y + start, stride, width - start - rest, radix, scale);
    for (int i = 0; start && i < radix; i++) STORE(y + i * stride, head[i]);
    for (int i = 0; rest && i < radix; i++) STORE(y + i * stride + last, tail[i]);
}

/* y += weights * x[at]. Gather instructions are slower than this on most processors. */
LOOP void NAME(add_picked)(const real *x, const ptrdiff_t *at, const real *weights, real *y,
                           ptrdiff_t n) {
    for (; n >= LANES; n -= LANES, at += LANES, weights += LANES, y += LANES) {
        real picked[LANES];
        EACH(l, LANES) picked[l] = x[at[l]];
        STORE(y, LOAD(y) + LOAD(weights) * LOAD(picked));
    }
    FOR(i, n) y[i] += weights[i] * x[at[i]];
}

INLINE void NAME(sums_of)(int n_sums, const real *values, const void *columns, int wide,
                          ptrdiff_t count, const void *tables, int n_tables, uint64_t seed,
                          real scale, real *y, ptrdiff_t room) {
    const int top = 8 * REAL_SIZE - 1;
    vec sums[SUMS], part[SUMS];
    EACH(k, n_sums) sums[k] = SPLAT(0);
    FOR(i, count) {
        uint64_t j = wide ? ((const int64_t *)columns)[i] : ((const int32_t *)columns)[i];
        const NAME(words) *table = tables;
        NAME(words) signs = {0};
        NAME(word) value;
        memcpy(&value, values + i, sizeof value);
        value ^= (NAME(word))column_sign(seed, j) << top;
        for (int t = 0; t < n_tables; t++, j >>= DIGIT_BITS, table += 1 << DIGIT_BITS)
            signs ^= table[j % (1 << DIGIT_BITS)];
        EACH(k, n_sums) {
            NAME(words) term = (signs << k & (NAME(word))1 << top) ^ value;
            sums[k] += LOAD(&term);
        }
    }
    real *to = room < n_sums * LANES ? (real *)part : y;
    EACH(k, n_sums) STORE(to + k * LANES, sums[k] * scale);
    if (to != y) memcpy(y, part, room * sizeof(real));
}

/* Up to SUMS * LANES outputs of the SRHT of one sparse row, and maybe junk up to y + room. The XOR
 * of one entry from each table holds a column's signs: the k-th bit from the top of lane l is for
 * output k * LANES + l. */
LOOP void NAME(signed_sums)(const real *x, const void *columns, int wide, ptrdiff_t count,
                            const void *tables, int n_tables, uint64_t seed, real scale, real *y,
                            ptrdiff_t outputs, ptrdiff_t room) {
    EACH(s, 4) if (outputs <= LANES << s || 1 << s == SUMS) {
        NAME(sums_of)(1 << s, x, columns, wide, count, tables, n_tables, seed, scale, y, room);
        return;
    }
}

/* ---- K-medoids. A panel holds a few points as columns, so that a vector has one lane for each.
 * Its `width` is a whole number of 64-byte strips. Sums over many rows are kept in double. */

INLINE vec NAME(term)(int term, vec a, vec b) {
    vec gap = a - b;
    if (term != ABSOLUTE) return term == PRODUCT ? a * b : gap * gap;
#if LEVEL
    return (vec)((ivec)gap & ~(ivec)SPLAT(-0.0));
#else
    return (real)fabs(gap);
#endif
}

INLINE void NAME(tile_of)(int term, const real *x, const ptrdiff_t *index, ptrdiff_t n,
                          ptrdiff_t row_step, ptrdiff_t step, const real *panel, ptrdiff_t stride,
                          ptrdiff_t depth, ptrdiff_t width, real *out) {
    for (ptrdiff_t i = 0; i < n; i += 8) {
        const real *row[8];
        EACH(r, 8) {
            ptrdiff_t at = i + r < n ? i + r : n - 1;
            row[r] = x + (index ? index[at] : at) * row_step;
        }
        for (ptrdiff_t j = 0; j < width; j += LANES) {
            vec sum[8];
            EACH(r, 8) sum[r] = SPLAT(0);
            FOR(k, depth) {
                vec points = LOAD(panel + k * stride + j);
                EACH(r, 8) sum[r] += NAME(term)(term, points, SPLAT(row[r][k * step]));
            }
            EACH(r, 8) STORE(out + (i + r) * width + j, sum[r]);
        }
    }
}

/* out[i, j] = sum over k of term(x[index[i], k], panel[k, j]), eight rows of out at a time. */
LOOP void NAME(tile)(const real *x, const ptrdiff_t *index, ptrdiff_t n, ptrdiff_t row_step,
                     ptrdiff_t step, const real *panel, ptrdiff_t stride, ptrdiff_t depth,
                     ptrdiff_t width, int term, real *out) {
    if (term == PRODUCT)
        NAME(tile_of)(PRODUCT, x, index, n, row_step, step, panel, stride, depth, width, out);
    else if (term == SQUARE)
        NAME(tile_of)(SQUARE, x, index, n, row_step, 1, panel, stride, depth, width, out);
    else
        NAME(tile_of)(ABSOLUTE, x, index, n, row_step, 1, panel, stride, depth, width, out);
}

/* What a sparse row shares with each point: the sum of a b, or of (|a| + |b| - |a - b|) / 2. */
LOOP void NAME(overlap)(const real *x, const int *columns, ptrdiff_t n, const int *slots,
                        const real *panel, ptrdiff_t width, int term, real *restrict out) {
    for (ptrdiff_t j = 0; j < width; j += LANES) STORE(out + j, SPLAT(0));
    FOR(k, n) {
        const real *points = panel + slots[columns[k]] * width;
        if (points == panel) continue;
        real low = x[k] < 0 ? x[k] : 0, high = x[k] - low, sign = x[k] < 0 ? -1 : 1;
        if (term == PRODUCT)
            for (ptrdiff_t j = 0; j < width; j += LANES)
                STORE(out + j, LOAD(out + j) + SPLAT(x[k]) * LOAD(points + j));
        else
            FOR(j, width) {
                real above = points[j] > low ? points[j] : low;
                out[j] += sign * (above < high ? above : high);
            }
    }
}

/* x = norm + norms - factor x. Results under `least` (norm + norms) become -1; are there any? */
LOOP int NAME(complete)(real *x, ptrdiff_t n, real norm, const real *norms, real factor,
                        real least) {
    NAME(integer) cancelled = 0;
    FOR(j, n) {
        real both = norm + norms[j], rest = both - factor * x[j];
        x[j] = rest >= least * both ? rest : -1;
        cancelled |= x[j] < 0;
    }
    return (int)cancelled;
}

LOOP void NAME(take_roots)(real *x, ptrdiff_t n) {
    FOR(j, n) x[j] = REAL_SIZE == 4 ? sqrtf((float)x[j]) : (real)sqrt(x[j]);
}

/* Where the least of x[:count] first is, leaving out `skip`. Distances order as their bits do. */
LOOP int NAME(least)(const real *x, ptrdiff_t width, int count, int skip) {
    NAME(integer) bits, low = REAL_SIZE == 4 ? INT32_MAX : INT64_MAX, none = low, at = none;
    for (int pass = 0; pass < 2; pass++)
        for (NAME(integer) j = 0; j < (NAME(integer))width; j++) {
            memcpy(&bits, x + j, sizeof bits);
            bits = ((j == skip) | (j >= count)) ? none : bits;
            NAME(integer) here = bits == low ? j : none;
            if (pass) at = here < at ? here : at;
            else low = bits < low ? bits : low;
        }
    return (int)at;
}

/* totals += weights @ x */
LOOP void NAME(add_rows)(const real *x, ptrdiff_t n, ptrdiff_t width, const double *weights,
                         double *restrict totals) {
    FOR(i, n) FOR(j, width) totals[j] += weights[i] * x[i * width + j];
}

/* One row's part in the change of loss if a point joins the medoids, and if its own then leaves. */
LOOP void NAME(add_changes)(const real *x, ptrdiff_t width, double weight, double first,
                            double second, double *restrict joins, double *restrict leaves) {
    FOR(j, width) {
        double with = x[j] < first ? x[j] : first, without = x[j] < second ? x[j] : second;
        joins[j] += weight * (with - first);
        leaves[j] += weight * (without - with);
    }
}

LOOP double NAME(dot)(const real *x, const double *y, ptrdiff_t n) {
    double sum = 0;
    SUM_INTO(sum) FOR(k, n) sum += x[k] * y[k];
    return sum;
}

/* The sum of term(a x, b y), for SQUARE or ABSOLUTE. */
LOOP double NAME(gap)(const real *x, double a, const real *y, double b, ptrdiff_t n, int term) {
    double sum = 0;
    SUM_INTO(sum) FOR(k, n) {
        double size = fabs(a * x[k] - b * y[k]);
        sum += size * (term == SQUARE ? size : 1);
    }
    return sum;
}

/* out = a x - origin. Returns its squared length. */
LOOP double NAME(shift)(const real *x, double a, const double *origin, ptrdiff_t n, double *out) {
    double sum = 0;
    SUM_INTO(sum) FOR(k, n) {
        out[k] = a * x[k] - origin[k];
        sum += out[k] * out[k];
    }
    return sum;
}

LOOP void NAME(rescale)(real *out, const double *x, double a, ptrdiff_t n) {
    FOR(k, n) out[k] = (real)(a * x[k]);
}

/* Add the gradient, then the value, of the sum of weighted distances from `at` to n <= 256 points,
 * which are the columns of x. */
LOOP void NAME(add_plane)(const real *x, ptrdiff_t stride, ptrdiff_t n, ptrdiff_t depth,
                          const double *weights, const double *at, double *plane) {
    double pull[256] = {0}, sum = 0;
    FOR(k, depth) FOR(j, n) pull[j] += (at[k] - x[k * stride + j]) * (at[k] - x[k * stride + j]);
    SUM_INTO(sum) FOR(j, n) {
        double distance = sqrt(pull[j]);
        sum += weights[j] * distance;
        pull[j] = weights[j] / (distance + 1e-150);
    }
    plane[depth] += sum;
    FOR(k, depth) {
        sum = 0;
        SUM_INTO(sum) FOR(j, n) sum += pull[j] * (at[k] - x[k * stride + j]);
        plane[k] += sum;
    }
}

#undef REAL_SIZE
#endif
