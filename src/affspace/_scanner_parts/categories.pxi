# Which of an analyzer's categories a text speaks of, and with what polarity.

cdef float CLEAR_SCORE = 0.35  # any category with this score is reported
cdef float FAINTEST_SCORE = 0.05  # and the best one, from this score up

cdef struct Categories:
    const float* memberships  # concepts x categories
    const float* strongest  # of each concept's memberships
    int32_t count

cdef struct CategorySums:
    float* scores
    float* polarities

cdef struct Member:
    int32_t concept
    float strength  # 0 if it belongs to no category


cdef inline Member member_of(
    const Table* table, const Categories* categories, const Entry* entry
) noexcept nogil:
    """A word or its lemma, whichever belongs more to some category."""
    cdef Member best = Member(0, 0)
    cdef bint vague = (entry.traits | table.entries[entry.lemma].traits) & (VAGUE | LIGHT)
    for _ in range(2):
        if entry.concept >= 0 and categories.strongest[entry.concept] > best.strength:
            best = Member(entry.concept, categories.strongest[entry.concept])
        entry = table.entries + entry.source
    return Member(0, 0) if vague and best.strength < 1 else best  # such a word must be a seed


cdef void add_categories(
    const Table* table, const Weights* w, const Categories* categories, const Sentence* s,
    const Opinions* found, const Layout* layout, CategorySums sums
) noexcept nogil:
    cdef const float* row
    cdef Match match
    cdef Member member, phrase
    cdef float polarity, strongest_word
    cdef int first, last = -1, at, category
    for first in range(s.count):
        if first <= last:
            continue
        member, last = member_of(table, categories, s.tokens[first].entry), first
        match = longest_phrase(table, s, first, True)
        if match.entry and match.last - first <= match.words:  # at most one gap
            phrase, strongest_word = member_of(table, categories, match.entry), member.strength
            for at in range(first + 1, match.last + 1):
                strongest_word = max(
                    strongest_word, member_of(table, categories, s.tokens[at].entry).strength
                )
            if phrase.strength >= strongest_word:
                member, last = phrase, match.last
        if member.strength:
            row = categories.memberships + <Py_ssize_t>member.concept * categories.count
            polarity = polarity_near(w, found, layout, first, last)
            for category in range(categories.count):
                sums.scores[category] += row[category]
                sums.polarities[category] += row[category] * polarity


cdef void settle_categories(const Categories* categories, CategorySums sums) noexcept nogil:
    """Turn sums into means, and drop the categories that are faint beside the best."""
    cdef float best = FAINTEST_SCORE
    cdef int category
    for category in range(categories.count):
        best = max(best, sums.scores[category])
    for category in range(categories.count):
        if sums.scores[category] >= min(best, CLEAR_SCORE):
            sums.polarities[category] /= sums.scores[category]
        else:
            sums.scores[category] = sums.polarities[category] = 0
