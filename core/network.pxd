# The parts of a small neural network. Every layer has WIDTH units, and the weights are one table
# of such rows. Sums are taken in a fixed order, so every processor gives the same answer.

cdef enum:
    WIDTH = 64
    LAYER_ROWS = WIDTH + 1  # A row for each input, and then the bias.
    MOST_FEATURES = 32

ctypedef struct units_t:
    float of[WIDTH]

# Facts about a position, each of which picks one row from a range of its own.
ctypedef struct features_t:
    int count
    int end  # The first row after the ranges so far.
    int rows[MOST_FEATURES]

# Fills in a `features_t`. As a local variable it stays in registers, and its sums become constants.
ctypedef struct notes_t:
    features_t* features
    int count, end


cdef const units_t* NO_UNITS

cdef const units_t* load_weights(object path, int rows) except NULL
# `sums` becomes `start` plus these rows of the weights.
cdef void add_rows(
    units_t* sums, const units_t* start, const units_t* weights, const int* rows, int count
) noexcept nogil
# These three count a negative input as zero.
cdef void add_layer(
    units_t* sums, const units_t* start, const units_t* layer, const units_t* inputs
) noexcept nogil
cdef void add_units(units_t* sums, const units_t* start, const units_t* inputs) noexcept nogil
cdef float weighted_sum(const units_t* weights, const units_t* inputs) noexcept nogil


cdef inline void embed(
    units_t* sums, const units_t* start, const units_t* weights, const features_t* features
) noexcept nogil:
    add_rows(sums, start, weights, features.rows, features.count)


cdef inline double exponential(double power) noexcept nogil:
    """Nearly e to this power. The C library's `exp` differs from system to system."""
    cdef double small = min(max(power, -40.0), 40.0) / 256
    cdef double value = 1 + small * (1 + small / 2)
    for _ in range(8):
        value *= value
    return value


cdef inline void start_notes(notes_t* notes, features_t* features, int first_row) noexcept nogil:
    notes.features, notes.count, notes.end = features, 0, first_row


cdef inline void note(notes_t* notes, int value, int values) noexcept nogil:
    """Add a fact that has one of `values` values. Any beyond the last counts as the last."""
    notes.features.rows[notes.count] = notes.end + min(<unsigned>value, <unsigned>values - 1)
    notes.count += 1
    notes.end += values


cdef inline void end_notes(const notes_t* notes) noexcept nogil:
    notes.features.count, notes.features.end = notes.count, notes.end


cdef inline list rows_of(const features_t* features):
    return [features.rows[at] for at in range(features.count)]
