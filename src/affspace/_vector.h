/* The innermost loops, written once on vector types and compiled for every instruction set.
 *
 * A module defines VECTOR_LOOPS to choose its loops. This file then includes itself once for
 * each level and precision, with these names set:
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
#else
#define HAS_VECTORS 0
#define ALWAYS_INLINE inline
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

#define JOIN_(f, size, level) f##_##size##_##level
#define JOIN(f, size, level) JOIN_(f, size, level)
#define NAME(f) JOIN(f, REAL_SIZE, LEVEL)
#define LOOP static inline TARGET
#define INLINE static ALWAYS_INLINE TARGET
#define LANES (LEVEL ? (8 << LEVEL) / REAL_SIZE : 1)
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
#include "_vector.h"
#define REAL_SIZE 8
typedef double real;
typedef int64_t NAME(integer);
#include "_vector.h"
#undef LEVEL
#undef TARGET

#else /* ---- Once a level and precision: the loops ---- */

#if LEVEL
typedef real vec __attribute__((vector_size(8 << LEVEL)));
typedef NAME(integer) ivec __attribute__((vector_size(8 << LEVEL)));
#else
typedef real vec;
typedef NAME(integer) ivec;
#endif

/* Neither needs an aligned address. */
INLINE vec LOAD(const real *x) { vec v; memcpy(&v, x, sizeof v); return v; }
INLINE void STORE(real *x, vec v) { memcpy(x, &v, sizeof v); }

#include VECTOR_LOOPS

#undef REAL_SIZE
#endif
