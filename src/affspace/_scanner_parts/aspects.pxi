# What a sentence is about: its noun phrases, and which opinions are about each.

cdef enum:
    FAR = 40  # an opinion further than this from a word says nothing of it

cdef float NEARNESS[FAR]
for _distance in range(FAR):
    NEARNESS[_distance] = 0.75 ** _distance

cdef struct Layout:
    uint8_t is_noun[MOST_TOKENS + SPARE_TOKENS]  # and part of an aspect
    int16_t opinion[MOST_TOKENS + SPARE_TOKENS]  # the one that covers a token, or -1
    int16_t clause[MOST_TOKENS + SPARE_TOKENS]
    int16_t place[MOST_TOKENS + SPARE_TOKENS]  # distance from the start; breaks count extra
    int16_t target[MOST_TOKENS + SPARE_TOKENS]  # for each opinion, its nearest aspect's token


cdef bint is_noun(const Sentence* s, int at) noexcept nogil:
    """Guess from its neighbours whether a word is a noun here."""
    cdef const Entry* word = s.tokens[at].entry
    cdef const Entry* before = word_at(s, at - 1)
    cdef const Entry* after = word_at(s, at + 1)
    cdef bint determined = before.tag == DETERMINER or before.tag == ADJECTIVE or (
        at and s.marks[at - 1] & POSSESSOR
    ) or before.traits & CAN_ADJECTIVE and before.form == GERUND
    cdef bint is_last
    if not word.traits & CAN_NOUN and word.tag != UNKNOWN or word.role >= DEGREE:
        return False
    if word.tag == ADJECTIVE:
        is_last = after.tag > ADVERB and after.role == PLAIN or after.traits & COPULA
        return determined and is_last and word.form in (
            BASE, PLURAL
        ) and not word.opinion
    if word.tag == VERB:
        if word.form == PAST or before.traits & (SUBJECT | MODAL):
            return False
        return determined or after.traits & COPULA or (
            before.tag == NOUN and word.form == BASE and after.tag in (PUNCTUATION, CONJUNCTION)
        )
    if determined or word.tag > NOUN:
        return word.tag <= NOUN
    if word.traits & CAN_VERB or word.tag == UNKNOWN:
        if before.traits & (SUBJECT | MODAL) and not before.traits & GAP:
            return False
        if before.tag == ADVERB and not before.traits & CAN_ADJECTIVE:
            return False
        if after.traits & (ARTICLE | POSSESSIVE) and word.tag == NOUN:
            return False
    return not ((word.traits & CAN_ADJECTIVE or word.tag == UNKNOWN) and (
        before.traits & COPULA or before.role == DEGREE
    ))


cdef bint is_aspect(
    const Table* table, const Weights* w, const Sentence* s, const Opinion* cover, int at
) noexcept nogil:
    """Whether a word names something that is judged, and is not itself the judgement."""
    cdef const Entry* word = s.tokens[at].entry
    if (word.traits | table.entries[word.lemma].traits) & VAGUE or s.marks[at] & POSSESSOR:
        return False
    if s.tokens[at].end - s.tokens[at].start < 2 or not is_noun(s, at):
        return False
    if not cover or fabsf(cover.valence) < 1.5 * w.clear or scales_of(table, word):
        return True
    return cover.first < at == cover.last and fabsf(word.opinion) < 1.5 * w.clear


cdef void lay_out(
    const Table* table, const Weights* w, const Sentence* s, const Opinions* found, Layout* out
) noexcept nogil:
    cdef int at, index, place = 0, clause = 0, role, distance, nearest
    cdef const Opinion* o
    cdef const Entry* after
    cdef bint foreign = s.traits & FOREIGN and is_foreign(s)
    memset(out.opinion, 0xFF, (s.count + 1) * sizeof(int16_t))
    for index in range(found.count):
        o = found.items + index
        for at in range(o.first, o.last + 1):
            out.opinion[at] = index
    for at in range(s.count + 1):  # the end marker is no noun
        o = NULL
        if out.opinion[at] >= 0:
            o = &found.items[out.opinion[at]]
        out.is_noun[at] = not foreign and is_aspect(table, w, s, o, at)
    for at in range(s.count):
        role, after = s.tokens[at].entry.role, word_at(s, at + 1)
        place += 1
        if role == CONTRAST or role == CONCESSION:
            place += 14
            clause += at > 0 and s.tokens[at - 1].entry.role != PAUSE
        elif role in (PAUSE, AND, SUBORDINATOR, CONDITION) and at:
            if out.is_noun[at - 1] and out.is_noun[at + 1] and role != SUBORDINATOR:
                place -= 1  # a list of things shares its opinions
            elif role != AND or after.tag == DETERMINER or after.tag == PRONOUN:
                place += 5
                clause += s.tokens[at - 1].entry.role != PAUSE
            elif out.is_noun[at - 1] or out.is_noun[at + 1]:
                place += 3
        out.place[at], out.clause[at] = place, clause
    for index in range(found.count):
        o = &found.items[index]
        nearest, out.target[index] = FAR, -1
        for at in range(max(o.first - 12, 0), min(o.last + 13, s.count)):
            if out.is_noun[at]:
                distance = distance_to(out, o, at)
                if distance < nearest:
                    nearest, out.target[index] = distance, at
        if o.partner >= 0:
            out.target[index] = o.partner


cdef inline int distance_to(const Layout* layout, const Opinion* o, int at) noexcept nogil:
    """An adjective comes just before its noun but some words after its subject."""
    if at < o.first:
        return max(layout.place[o.first] - layout.place[at] - 1, 1) + 1
    return max(layout.place[at] - layout.place[o.last], 0)


cdef float polarity_near(
    const Weights* w, const Opinions* found, const Layout* layout, int first, int last
) noexcept nogil:
    """The polarity of the opinions about the tokens from `first` to `last`."""
    cdef float total = 0, size = 0, closest = NEARNESS[10], nearness
    cdef const Opinion* o
    cdef int index, distance, target
    for index in range(found.count):
        o = &found.items[index]
        target = layout.target[index]
        distance = min(distance_to(layout, o, first), distance_to(layout, o, last))
        if target >= 0 and not first <= target <= last:
            distance += 3
        if distance < FAR and o.value:
            nearness = NEARNESS[distance]
            total += nearness * o.value
            size += nearness * fabsf(o.value)
            if fabsf(o.value) >= w.clear:
                closest = max(closest, nearness)
            else:
                closest = max(closest, nearness * fabsf(o.value) / w.clear)
    return total / closest * squash(w, size / closest)


cdef inline double squash(const Weights* w, double size) noexcept nogil:
    """The factor that takes values whose sizes sum to `size` into (-1, 1)."""
    return 1 / sqrt(size * size + w.softness)
