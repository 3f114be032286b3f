# Finding the longest phrase that starts at a token, across gaps and synonyms.

cdef enum:
    MOST_GAPS = 3  # tokens that may interrupt a scored phrase
    MOST_LOOSE_GAPS = 7  # and any other

cdef struct Match:
    const Entry* entry  # NULL for none
    int last  # its last token
    int words
    float degree  # of the adverbs in its gaps

cdef struct Path:
    int32_t node
    int words, gaps
    uint32_t shape
    float degree
    bint loose  # any concept will do, with wider gaps and one synonym
    bint substituted
    bint fixed  # it opens with a preposition: "at best" is not in "at the best table"


cdef inline bint is_loose_gap(const Entry* word) noexcept nogil:
    return word.role < NEGATOR and (
        word.traits & (GAP | VAGUE) or word.tag in (ADJECTIVE, ADVERB, DETERMINER, PREPOSITION)
    )


cdef inline void take_step(
    const Table* table, const Sentence* s, int at, int32_t lemma, Path path, Match* best
) noexcept nogil:
    path.node = find(table, step_key(path.node, lemma))
    cdef const Entry* entry = table.entries + path.node
    if not path.node or not (path.loose or entry.traits & SCORED_PATH):
        return
    path.shape |= shape_of(s.tokens[at].entry, path.words)
    path.words += 1
    if (path.loose and entry.concept >= 0 or entry.traits & SCORED) and path.words > best.words:
        if not entry.shape & ~path.shape and (
            not entry.traits & HYPHENATED or s.text[max(s.tokens[at].start - 1, 0)] == c"-"
        ):
            best[0] = Match(entry, at, path.words, path.degree)
    if entry.traits & STEM:
        follow(table, s, at + 1, path, best)


cdef void follow(
    const Table* table, const Sentence* s, int at, Path path, Match* best
) noexcept nogil:
    cdef const Entry* word
    cdef Path substituted
    while at < s.count:
        word = s.tokens[at].entry
        take_step(table, s, at, word.lemma, path, best)
        if word.traits & POSSESSIVE:
            take_step(table, s, at, table.possessive, path, best)
        if path.loose:
            if not path.substituted and path.words > 1 and table.entries[word.lemma].other:
                substituted = path
                substituted.substituted = True
                take_step(table, s, at, table.entries[word.lemma].other, substituted, best)
            if path.gaps == MOST_LOOSE_GAPS or not is_loose_gap(word):
                return
        elif path.gaps == MOST_GAPS or not word.traits & GAP or path.fixed and word.role != DEGREE:
            return
        if word.role == DEGREE:
            path.degree *= 0.01 * word.amount
        path.gaps += 1
        at += 1


cdef inline uint32_t shape_of(const Entry* word, int position) noexcept nogil:
    return word.form << 2 * position if position < 8 and word.form < PLURAL else 0


cdef inline Match longest_phrase(
    const Table* table, const Sentence* s, int first, bint loose
) noexcept nogil:
    cdef const Entry* word = s.tokens[first].entry
    cdef Match best = Match(NULL, first, 1, 1)
    cdef Path path = Path(word.lemma, 1, 0, shape_of(word, 0), 1, loose, 0, word.tag == PREPOSITION)
    if table.entries[word.lemma].traits & STEM:
        follow(table, s, first + 1, path, &best)
    return best


cdef Match negated_phrase(const Table* table, const Sentence* s, int first) noexcept nogil:
    """Find a phrase such as "not work" after any negator: "never even seemed to work"."""
    cdef Match best = Match(NULL, first, 1, 1)
    cdef const Entry* word
    for at in range(first + 1, min(first + 6, s.count)):
        word = s.tokens[at].entry
        if has_pair(table, table.negation, word.lemma):
            take_step(table, s, at, word.lemma, Path(table.negation, 1, 0, 0, 1, 0, 0, 0), &best)
        if best.entry or word.role >= NEGATOR or word.opinion >= 0.2 or word.opinion <= -0.2:
            break
        if not (word.traits & (GAP | LIGHT) or word.tag in (ADVERB, AUXILIARY, PRONOUN)):
            break
    return best
