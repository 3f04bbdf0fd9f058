"""The arithmetic of the small networks that estimate tricks, bid and play cards."""

import struct

from trickwise.core.errors import TrickwiseError

from cpython.mem cimport PyMem_Malloc


cdef extern from * nogil:
    r"""
    #include <stdint.h>
    #ifdef __SSE2__
    #include <emmintrin.h>
    #endif
    /* Wider instructions add the same numbers in the same order, so they change only the speed. */
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define TW_WIDE __attribute__((target_clones("avx2", "default")))
    #else
    #define TW_WIDE
    #endif
    typedef float tw_eight __attribute__((vector_size(32), aligned(4)));
    typedef int tw_eight_bits __attribute__((vector_size(32), aligned(4)));
    #define TW_EACH(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7)
    #define TW_POSITIVE(x) ((tw_eight)((tw_eight_bits)(x) & ~((tw_eight_bits)(x) >> 31)))
    #define TW_STORE(k) ((tw_eight*)sums)[k] = sum##k;

    TW_WIDE static void tw_embed(
        float* sums, const float* start, const float* weights, const int* rows, int count
    ) {
        #define TW_LOAD(k) tw_eight sum##k = ((tw_eight*)start)[k];
        #define TW_ADD(k) sum##k += row[k];
        TW_EACH(TW_LOAD)
        for (int at = 0; at < count; at++) {
            const tw_eight* row = (const tw_eight*)(weights + 64 * rows[at]);
            TW_EACH(TW_ADD)
        }
        TW_EACH(TW_STORE)
    }

    /* A bit for each input that is above zero. */
    static inline uint64_t tw_active(const float* inputs) {
        uint64_t active = 0;
        #ifdef __SSE2__
        for (int at = 60; at >= 0; at -= 4) {
            __m128 is_active = _mm_cmpgt_ps(_mm_loadu_ps(inputs + at), _mm_setzero_ps());
            active = active << 4 | _mm_movemask_ps(is_active);
        }
        #else
        for (int at = 63; at >= 0; at--) active = active << 1 | (inputs[at] > 0);
        #endif
        return active;
    }

    TW_WIDE static void tw_add_layer(
        float* sums, const float* start, const float* layer, const float* inputs
    ) {
        #define TW_START(k) tw_eight sum##k = ((tw_eight*)start)[k] + ((tw_eight*)layer)[512 + k];
        #define TW_ADD_TIMES(k) sum##k += row[k] * input;
        TW_EACH(TW_START)
        for (uint64_t rest = tw_active(inputs); rest; rest &= rest - 1) {
            const tw_eight* row = (const tw_eight*)(layer + 64 * __builtin_ctzll(rest));
            float input = inputs[__builtin_ctzll(rest)];
            TW_EACH(TW_ADD_TIMES)
        }
        TW_EACH(TW_STORE)
    }

    /* Most of the time goes on layers, so they alone have a form for AVX-512. */
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    static int tw_has_avx512;
    __attribute__((constructor)) static void tw_ask_for_avx512(void) {
        __builtin_cpu_init();
        tw_has_avx512 = __builtin_cpu_supports("avx512f") && !getenv("TRICKWISE_PLAIN_BITS");
    }
    typedef float tw_sixteen __attribute__((vector_size(64), aligned(4)));
    #define TW_QUARTERS(step) step(0) step(1) step(2) step(3)
    #define TW_QUARTER(units, k) ((tw_sixteen*)(units))[k]

    __attribute__((target("avx512f,bmi"))) static void tw_add_wide_layer(
        float* sums, const float* start, const float* layer, const float* inputs
    ) {
        #define TW_BEGIN(k) tw_sixteen sum##k = TW_QUARTER(start, k) + TW_QUARTER(layer, 256 + k);
        #define TW_END(k) TW_QUARTER(sums, k) = sum##k;
        /* As `_mm512_cmp_ps_mask` with "greater than", whose header is slow to compile. */
        #define TW_MARK(k) rest |= (uint64_t)__builtin_ia32_cmpps512_mask( \
            TW_QUARTER(inputs, k), (tw_sixteen){0}, 30, -1, 4) << 16 * k;
        uint64_t rest = 0;
        TW_QUARTERS(TW_MARK)
        TW_QUARTERS(TW_BEGIN)
        for (; rest; rest &= rest - 1) {
            const tw_sixteen* row = (const tw_sixteen*)(layer + 64 * __builtin_ctzll(rest));
            float input = inputs[__builtin_ctzll(rest)];
            TW_QUARTERS(TW_ADD_TIMES)
        }
        TW_QUARTERS(TW_END)
    }
    #define tw_add_layer(...) (tw_has_avx512 ? tw_add_wide_layer : tw_add_layer)(__VA_ARGS__)
    #endif

    TW_WIDE static void tw_add_units(float* sums, const float* start, const float* inputs) {
        #define TW_ADD_POSITIVE(k) sum##k += TW_POSITIVE(((tw_eight*)inputs)[k]);
        TW_EACH(TW_LOAD)
        TW_EACH(TW_ADD_POSITIVE)
        TW_EACH(TW_STORE)
    }

    TW_WIDE static float tw_weighted_sum(const float* weights, const float* inputs) {
        tw_eight s = {0};
        #define TW_WEIGH(k) s += ((tw_eight*)weights)[k] * TW_POSITIVE(((tw_eight*)inputs)[k]);
        TW_EACH(TW_WEIGH)
        return ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
    }
    """
    void tw_embed(float* sums, const float* start, const float* weights, const int* rows, int count)
    void tw_add_layer(float* sums, const float* start, const float* layer, const float* inputs)
    void tw_add_units(float* sums, const float* start, const float* inputs)
    float tw_weighted_sum(const float* weights, const float* inputs)


cdef units_t ZEROS
cdef const units_t* NO_UNITS = &ZEROS


cdef const units_t* load_weights(object path, int rows) except NULL:
    """Read a file of 16-bit floats. The table lasts as long as the process."""
    content = path.read_bytes()
    if len(content) != 2 * WIDTH * rows:
        raise TrickwiseError(f"{path} does not fit its network: install Trickwise again")
    cdef char* memory = <char*>PyMem_Malloc(rows * sizeof(units_t) + 64)
    if memory == NULL:
        raise MemoryError
    cdef float* table = <float*>(memory + (-<size_t>memory & 63))  # Rows start on cache lines.
    cdef int at
    for at, weight in enumerate(struct.unpack(f"<{WIDTH * rows}e", content)):
        table[at] = weight
    return <units_t*>table


cdef void add_rows(
    units_t* sums, const units_t* start, const units_t* weights, const int* rows, int count
) noexcept nogil:
    tw_embed(sums.of, start.of, weights.of, rows, count)


cdef void add_layer(
    units_t* sums, const units_t* start, const units_t* layer, const units_t* inputs
) noexcept nogil:
    tw_add_layer(sums.of, start.of, layer.of, inputs.of)


cdef void add_units(units_t* sums, const units_t* start, const units_t* inputs) noexcept nogil:
    tw_add_units(sums.of, start.of, inputs.of)


cdef float weighted_sum(const units_t* weights, const units_t* inputs) noexcept nogil:
    return tw_weighted_sum(weights.of, inputs.of)
