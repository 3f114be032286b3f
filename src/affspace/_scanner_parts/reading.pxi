# Reading one text from end to end. Single and batch calls both come through `read_text`.
#
# A sentence's polarity is the sum of its opinions' values, squashed into (-1, 1). A text's is the
# mean of its sentences', each weighted by how much opinion it holds. Both steps are one factor
# for all of a sentence's opinions, so their contributions sum to the polarity.

cdef enum:
    JOY, SADNESS, ANTICIPATION, SURPRISE, ANGER, FEAR, TRUST, DISGUST

cpdef enum Detail:  # each includes those before it
    POLARITY, EMOTIONS, ASPECTS, CONCEPTS

cdef struct Model:
    Table* table
    Weights weights
    const float* affect
    Categories categories
    double band
    float levels[3]
    int pole_signs[N_POLES]

cdef struct Span:  # a concept or an aspect
    int32_t start, end  # bytes, or characters once the text is read
    int32_t head  # where an aspect's last word starts, or a concept's partner word
    int32_t head_end
    int32_t concept, clause
    float valence, intensity
    double value  # a concept's contribution, or an aspect's polarity
    bint negated

cdef struct Spans:
    Span* items
    Py_ssize_t count, room
    bint failed  # out of memory

cdef struct Reading:
    double polarity, positive, negative
    float poles[N_POLES]
    CategorySums categories
    Spans* aspects
    Spans* concepts

cdef struct Scratch:
    Sentence sentence
    Opinions opinions
    Layout layout


cdef Span* add_span(Spans* spans, const Sentence* s, int first, int last) noexcept nogil:
    cdef Span* items = spans.items
    if spans.count == spans.room:
        items = <Span*>realloc(spans.items, (2 * spans.room + 15) * sizeof(Span))
        if not items:
            spans.failed = True
            return NULL
        spans.items, spans.room = items, 2 * spans.room + 15
    items += spans.count
    items[0] = Span(s.tokens[first].start, s.tokens[last].end, -1, -1, -1, 0, 0, 1, 0, False)
    spans.count += 1
    return items


cdef inline const float* poles_of(const Model* m, const Entry* entry) noexcept nogil:
    return m.affect + <Py_ssize_t>entry.concept * N_AFFECT + FIRST_POLE_COLUMN


cdef inline void add_emotions(
    const Model* m, const Opinions* found, float* total, float* weights
) noexcept nogil:
    """Add each opinion's poles, weighted by its strongest, and add that weight to that pole's."""
    cdef float poles[N_POLES]
    cdef const float* own
    cdef const Opinion* o
    cdef float most, weight
    cdef int index, pole
    for index in range(found.count):
        o = found.items + index
        if o.felt and o.entry.traits & EMOTIVE:
            own = poles_of(m, o.entry)
            for pole in range(N_POLES):
                poles[pole] = min(own[pole] * o.intensity, <float>1)
        elif fabsf(o.value) >= m.weights.clear:
            # Praise is mild joy, and a complaint annoyance, unless it is that joy is missing.
            pole = JOY if o.value > 0 else ANGER
            if pole == ANGER and o.entry.traits & EMOTIVE and o.negated:
                pole = SADNESS if poles_of(m, o.entry)[JOY] >= m.levels[1] else ANGER
            memset(poles, 0, sizeof(poles))
            poles[pole] = min(0.2 + 0.1 * fabsf(o.value), 0.35)
        else:
            continue
        most = strongest(poles)
        weight = most * most * o.weight
        for pole in range(N_POLES):
            total[pole] += weight * poles[pole]
            weights[pole] += weight * (poles[pole] == most)


cdef inline bint is_joined(const Scratch* scratch, int word, int second) noexcept nogil:
    """Whether a word without an opinion is tied on by a hyphen, just before the token `second`."""
    cdef const Sentence* s = &scratch.sentence
    if not 0 < second < s.count or scratch.layout.opinion[word] >= 0:
        return False
    cdef int32_t gap = s.tokens[second - 1].end
    return gap + 1 == s.tokens[second].start and s.text[gap] == c"-"


cdef void add_aspects(const Model* m, const Scratch* scratch, Spans* aspects) noexcept nogil:
    cdef const Sentence* s = &scratch.sentence
    cdef const Entry* word
    cdef Span* span
    cdef int at, first, last = -1
    for at in range(s.count):
        if at <= last or not scratch.layout.is_noun[at]:
            continue
        first = last = at
        while last < first + 3 and scratch.layout.is_noun[last + 1]:
            last += 1
        while is_joined(scratch, first - 1, first):  # "X-ray"
            first -= 1
        while is_joined(scratch, last + 1, last + 1):  # "check-in"
            last += 1
        span = add_span(aspects, s, first, last)
        if not span:
            return
        span.value = polarity_near(&m.weights, &scratch.opinions, &scratch.layout, first, last)
        word, span.head = s.tokens[last].entry, s.tokens[last].start
        if word.form == PLURAL:
            word = m.table.entries + word.lemma
        span.concept = word.concept if word.form == BASE else -1


cdef inline bint is_idiom(const Weights* w, const Entry* phrase) noexcept nogil:
    """Whether a phrase means what it does only where the rules have matched it closely."""
    return phrase.traits & SCORED and fabsf(phrase.opinion) >= w.clear


cdef void add_concepts(
    const Model* m, const Scratch* scratch, double factor, int clauses, Spans* concepts
) noexcept nogil:
    """Add the sentence's opinions, its longest other concepts, and the words left over."""
    cdef const Sentence* s = &scratch.sentence
    cdef const Opinion* o
    cdef const Entry* word
    cdef Match match
    cdef Span* span
    cdef int at, done = 0
    cdef bint is_content
    for at in range(s.count):
        word = s.tokens[at].entry
        o = NULL
        if scratch.layout.opinion[at] >= 0:
            o = scratch.opinions.items + scratch.layout.opinion[at]
        is_content = word.tag <= ADJECTIVE and not word.traits & LIGHT and word.role < DEGREE
        if at >= done and is_content and (o == NULL or o.last == o.first):
            match = longest_phrase(m.table, s, at, True)
            if match.entry and not is_idiom(&m.weights, match.entry):
                span = add_span(concepts, s, at, match.last)
                if not span:
                    return
                span.concept, span.valence = match.entry.concept, match.entry.opinion
                span.clause, done = clauses + scratch.layout.clause[at], match.last + 1
        if o != NULL and at == o.first and (
            o.value != 0 or o.entry.role < NEUTRAL and o.entry.concept >= 0
        ):
            span = add_span(concepts, s, at, o.last)
            if not span:
                return
            if o.entry.role < NEUTRAL and (o.last == at or o.entry.traits & SCORED):
                span.concept = o.entry.concept
            if o.partner >= 0:
                span.head, span.head_end = s.tokens[o.partner].start, s.tokens[o.partner].end
            span.valence, span.intensity, span.negated = o.valence, o.intensity, o.negated
            span.value = factor * o.value * o.weight
        elif not o and is_content and word.concept >= 0 and (at >= done or is_noun(s, at)):
            span = add_span(concepts, s, at, at)
            if not span:
                return
            if word.form <= PLURAL and m.table.entries[word.lemma].concept >= 0:
                word = m.table.entries + word.lemma
            span.concept = word.concept
        else:
            continue
        span.clause = clauses + scratch.layout.clause[at]


cdef void read_text(
    const Model* m, const uint8_t* text, int32_t size, Detail detail, Scratch* scratch,
    Reading* out
) noexcept nogil:
    cdef Sentence* s = &scratch.sentence
    cdef Opinions* found = &scratch.opinions
    cdef const Weights* w = &m.weights
    cdef Opinion* o
    cdef double positive, negative, value, weight, weights = 0, factor
    cdef float asked = 0, leading
    cdef float pole_weights[N_POLES]
    cdef int32_t at = 0, clauses = 0
    cdef Py_ssize_t index, first_concept = out.concepts.count
    cdef bint categorised = detail >= EMOTIONS and m.categories.count
    out.positive = out.negative = 0
    memset(out.poles, 0, sizeof(out.poles))
    memset(pole_weights, 0, sizeof(pole_weights))
    open_text(s, text, size)
    while at < size:
        at = read_sentence(m.table, s, at, False)
        if not s.count:
            continue
        find_opinions(m.table, w, s, asked, found)
        asked = positive = negative = 0
        for index in range(found.count):
            o = found.items + index
            if s.ending and o.entry.tag != SYMBOL:
                if s.ending & ASKED:
                    asked += o.value
                    o.value *= w.question if o.value > 0 else 1
                if s.ending & EXCLAIMED:
                    o.value *= w.exclamation
                    o.intensity *= w.exclamation
            value = <double>o.value * o.weight
            positive += max(value, 0.0)
            negative += min(value, 0.0)
        weight = min(positive - negative, 1.0)
        factor = weight * squash(w, positive - negative)
        weights += weight
        out.positive += factor * positive
        out.negative += factor * negative
        if detail >= EMOTIONS:
            add_emotions(m, found, out.poles, pole_weights)
        if detail >= ASPECTS or categorised:
            lay_out(m.table, w, s, found, &scratch.layout)
            if categorised:
                add_categories(m.table, w, &m.categories, s, found, &scratch.layout, out.categories)
            if detail >= ASPECTS:
                add_aspects(m, scratch, out.aspects)
            if detail == CONCEPTS:
                add_concepts(m, scratch, factor, clauses, out.concepts)
                clauses += scratch.layout.clause[s.count - 1] + 1
    if weights:
        out.positive /= weights
        out.negative /= weights
        for index in range(first_concept, out.concepts.count):
            out.concepts.items[index].value /= weights
    out.polarity = out.positive + out.negative
    leading = strongest(pole_weights) if detail >= EMOTIONS else 0
    if leading:  # the leading emotion keeps its level, however many others there are
        for index in range(N_POLES):
            out.poles[index] = min(out.poles[index] / leading, <float>1)
    if categorised:
        settle_categories(&m.categories, out.categories)


cdef inline int label_of(const Model* m, const Reading* reading) noexcept nogil:
    return 1 + (reading.polarity > m.band) - (reading.polarity < -m.band)


cdef inline bint is_mixed(const Model* m, const Reading* reading) noexcept nogil:
    return min(reading.positive, -reading.negative) > max(
        m.band, 0.25 * max(reading.positive, -reading.negative)
    )


cdef inline int emotion_of(const Model* m, const Reading* reading) noexcept nogil:
    """The level of the strongest pole that does not contradict the label, or -1."""
    cdef int sign = label_of(m, reading) - 1, best = -1, pole
    cdef float most = 0
    for pole in range(N_POLES):
        if reading.poles[pole] > most and m.pole_signs[pole] * sign >= 0:
            best, most = pole, reading.poles[pole]
    if most < m.levels[0]:
        return -1
    return 3 * best + (most >= m.levels[1]) + (most >= m.levels[2])
