"""Turns the tables' words into the numbers that the matcher runs on."""

from collections import Counter

from trickwise.core.bridge.calls import Call

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free

from trickwise.core.bridge.auction cimport CALLS
from trickwise.core.note_values cimport MAX_TEXT
from trickwise.robots.bridge.sayc.measures cimport (
    ACES, CONTROL, CONTROLS, DEFENCE, HCP, KINGS, LENGTH, LONGEST, LOSERS, POINTS, QUALITY,
    RULE_OF_20, SHORTNESS, STOPPER, SUPPORT, TENS, TOP_HONOURS,
)


cdef dict FACT_CODES = {
    "I called": CALLED + ME,
    "LHO called": CALLED + LHO,
    "partner called": CALLED + PARTNER,
    "RHO called": CALLED + RHO,
    "last bid": LAST_BID,
    "I said": SAID + ME,
    "LHO said": SAID + LHO,
    "partner said": SAID + PARTNER,
    "RHO said": SAID + RHO,
    "I once said": ONCE_SAID + ME,
    "partner once said": ONCE_SAID + PARTNER,
    "my bids": BIDS + ME,
    "partner's bids": BIDS + PARTNER,
    "their bids": THEIR_BIDS,
    "unbid": UNBID,
    "theirs": THEIRS,
    "playing": PLAYING,
    "reverse": REVERSE,
    "I have": I_HAVE,
    "partner has": PARTNER_HAS,
    "partner may have": PARTNER_MAY_HAVE,
    "level": LEVEL,
    "ours": OURS,
    "doubled": DOUBLED,
    "forced": FORCED,
    "game force": IN_GAME_FORCE,
    "game reached": GAME_REACHED,
    "balancing": BALANCING,
    "agreed": AGREED,
    "unbid suits": UNBID_COUNT,
    "I have hcp": MY_HCP,
    "partner has hcp": PARTNERS_HCP,
    "partner may have hcp": PARTNERS_MOST_HCP,
    "their fit": THEIR_FIT,
    "vulnerable": VULNERABLE,
    "they are vulnerable": THEY_ARE_VULNERABLE,
}
cdef dict MEASURE_CODES = {
    "hcp": HCP,
    "points": POINTS,
    "rule of twenty": RULE_OF_20,
    "shortness": SHORTNESS,
    "aces": ACES,
    "kings": KINGS,
    "length": LENGTH,
    "support": SUPPORT,
    "quality": QUALITY,
    "stopper": STOPPER,
    "longest": LONGEST,
    "defence": DEFENCE,
    "controls": CONTROLS,
    "losers": LOSERS,
    "tens": TENS,
    "control": CONTROL,
    "top honours": TOP_HONOURS,
}
cdef dict SUIT_CODES = {
    "C": 0, "D": 1, "H": 2, "S": 3, "x": EACH, "M": EACH, "m": EACH, "p": PARTNERS_SUIT,
    "o": OWN_SUIT, "t": THEIR_SUITS, "u": UNBID_SUITS, "U": UNBID_MAJORS, "NT": NO_SUIT,
    "a": AGREED_SUIT, "": NO_SUIT,
}
# A row with no variable is tried once.
cdef dict EACH_CODES = {"x": 0b1111, "M": 0b1100, "m": 0b0011, "": 0b0001}
cdef dict WHOSE_CODES = {"": ALONE, "we": WITH_PARTNERS_LEAST, "at best": WITH_PARTNERS_MOST}
cdef dict LEVEL_CODES = {"+": CHEAPEST, "++": JUMP, "+++": DOUBLE_JUMP, "game": GAME}


cdef void* allocate(size_t count, size_t size) except NULL:
    cdef void* memory = PyMem_Calloc(count, size)
    if memory == NULL:
        raise MemoryError
    return memory


def _rules_of(sections):
    """Each row as it is written, with its heading if another section has the same row."""
    rows = [(row.source, section.source) for section in sections for row in section.rows]
    times = Counter([row for row, _ in rows])
    texts = [f"{row} ({heading})" if times[row] > 1 else row for row, heading in rows]
    return [text.encode()[:MAX_TEXT].decode(errors="ignore").encode() for text in texts]


@cython.final
cdef class System:
    """Some sections, as `notation` reads them."""

    def __cinit__(self, list sections not None):
        rows = [row for section in sections for row in section.rows]
        tests = sum([len(part.situation) for part in [*sections, *rows]])
        conditions = sum([len(row.hand) for row in rows])
        self.tables.tests = <test_t*>allocate(tests, sizeof(test_t))
        self.tables.conditions = <condition_t*>allocate(conditions, sizeof(condition_t))
        self.tables.rows = <row_t*>allocate(len(rows), sizeof(row_t))
        self.tables.sections = <section_t*>allocate(len(sections), sizeof(section_t))
        self.texts, self.members = [], {}
        self.tags = {"forcing": FORCING, "game-force": GAME_FORCE, "artificial": ARTIFICIAL}
        for row in rows:
            for tag in row.tags:
                self.tags.setdefault(tag, <uint64_t>1 << len(self.tags))
        for section in sections:
            self.add_section(section)
        self.rules = _rules_of(sections)
        for at, rule in enumerate(self.rules):
            self.tables.rows[at].rule = <bytes>rule

    def __dealloc__(self):
        PyMem_Free(self.tables.tests)
        PyMem_Free(self.tables.conditions)
        PyMem_Free(self.tables.rows)
        PyMem_Free(self.tables.sections)

    cdef add_section(self, source):
        cdef section_t* section = &self.tables.sections[self.tables.section_count]
        self.tables.section_count += 1
        section.tests = self.add_tests(source.situation)
        section.is_heard = source.is_heard
        section.rows.start = len(self.texts)
        for row in source.rows:
            self.add_row(row)
        section.rows.stop = len(self.texts)

    cdef add_row(self, source):
        cdef row_t* row = &self.tables.rows[len(self.texts)]
        self.texts.append(source.text)
        row.tags = sum([self.tags[tag] for tag in source.tags])
        own = [t for t in source.situation if SUIT_CODES[t.suit] == EACH or t.fact == "level"]
        row.common_tests = self.add_tests([test for test in source.situation if test not in own])
        row.tests = self.add_tests(own)
        row.conditions = self.add_conditions(source.hand)
        row.each, row.is_last = EACH_CODES[source.variable], source.is_last
        if source.level:
            row.level = LEVEL_CODES.get(source.level) or int(source.level)
            row.strain = SUIT_CODES[source.strain]
        elif source.strain.startswith("step"):
            row.level, row.strain = STEP, int(source.strain.removeprefix("step"))
        else:
            row.level, row.strain = NO_BID, Call(source.strain).code

    cdef span_t add_tests(self, situation) except *:
        cdef int start = self.tests
        for test in situation:
            if test not in self.members:
                self.members[test] = sum(
                    [self.tags[tag] for tag in test.tags]
                    + [1 << (call.code if call else CALLS) for call in test.calls]
                    + [1 << number for number in test.numbers]
                )
            self.tables.tests[self.tests] = test_t(
                self.members[test], FACT_CODES[test.fact], SUIT_CODES[test.suit], test.negated
            )
            self.tests += 1
        return span_t(start, self.tests)

    cdef span_t add_conditions(self, hand) except *:
        cdef int start = self.conditions
        for condition in hand:
            self.tables.conditions[self.conditions] = condition_t(
                MEASURE_CODES[condition.measure], SUIT_CODES[condition.suit],
                WHOSE_CODES[condition.whose], condition.low, condition.high,
            )
            self.conditions += 1
        return span_t(start, self.conditions)
