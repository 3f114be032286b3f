# What a word or a sentence is, judged by its surroundings.

cdef struct Weights:  # grammar.txt sets and explains these
    float negated_positive, negated_negative, excess, scale, wish, unreal
    float before_contrast, after_contrast, concession, question, answer
    float emphasis, exclamation, clear, softness

cdef enum:
    NOUN_REACH = 7  # how far an adjective of amount looks for its noun


cdef inline const Entry* word_at(const Sentence* s, int at) noexcept nogil:
    """The word at a position, which is the end marker on either side of the sentence."""
    return s.tokens[at if 0 <= at < s.count else s.count].entry


cdef inline bint is_shouted(const Sentence* s, const Token* token) noexcept nogil:
    return is_upper(s.text[token.end - 1]) and token.end > token.start + 2


cdef inline bint is_capitalised(const Sentence* s, const Token* token) noexcept nogil:
    return is_upper(s.text[token.start]) and s.text[token.end - 1] >= c"a"


cdef inline bint is_alone(const Sentence* s, int first, int last) noexcept nogil:
    """Whether these tokens open the sentence, and are its whole first clause."""
    return first == 0 and word_at(s, last + 1).tag == PUNCTUATION


cdef inline bint is_quality(const Entry* word) noexcept nogil:
    return (
        word.tag == ADJECTIVE or word.tag == ADVERB and word.role < NEGATOR
        or word.traits & CAN_ADJECTIVE or word.role == SCALE
        or word.form == PAST and word.tag == VERB
    )


cdef inline bint follows_modifier(const Sentence* s, int at) noexcept nogil:
    """Whether a verb is here a noun: "my needs", "best wishes"."""
    cdef const Entry* before = word_at(s, at - 1)
    return (
        before.traits & (ARTICLE | POSSESSIVE) or before.tag == ADJECTIVE
        or at > 0 and s.marks[at - 1] & POSSESSOR
    )


cdef inline bint is_request(const Weights* w, const Sentence* s) noexcept nogil:
    """Whether a sentence only names what there should be: "Better signs", "more staff"."""
    cdef const Entry* first = word_at(s, 0)
    cdef int at
    if s.traits & (COPULA | SUBJECT | STATEMENT) or word_at(s, 1).tag > ADJECTIVE:
        return False
    if not first.traits & COMPARING:
        if first.form != COMPARATIVE or first.opinion < w.clear and first.role != SCALE:
            return False
    for at in range(2, s.count - 1):  # "More people came today", but not "More staff needed"
        if s.tokens[at].entry.form == PAST and s.tokens[at - 1].entry.tag == NOUN:
            return False
    return True


cdef bint means_otherwise(const Sentence* s, const Entry* entry, int at) noexcept nogil:
    """Whether a word is here a name, or another part of speech than the one with its opinion."""
    cdef const Entry* before = word_at(s, at - 1)
    cdef const Entry* after = word_at(s, at + 1)
    cdef const Token* token = s.tokens + at
    if before.traits & ABBREVIATION and is_capitalised(s, token):  # "Dr Love"
        return True
    if entry.traits & NAME and is_capitalised(s, token):
        if at and before.role not in (PAUSE, DEGREE) and not follows_modifier(s, at):
            return True
        if after.tag == AUXILIARY or after.form == PAST or after.role == AND:
            return True
    if before.traits & (ARTICLE | POSSESSIVE) and entry.tag in (ADJECTIVE, ADVERB):
        if entry.form == BASE and entry.traits & CAN_NOUN and (  # "the fine is", "on the right."
            after.tag == AUXILIARY or at + 1 == s.count and word_at(s, at - 2).tag == PREPOSITION
        ):
            return True
    if entry.role == VERB_ONLY:
        if before.role == NEGATOR or before.tag == ADVERB:
            if before.role == DEGREE and word_at(s, at - 2).form == PLURAL:  # "kids really like"
                return word_at(s, at - 2).tag != NOUN
            before = word_at(s, at - 2)
            return not (before.traits & SUBJECT or before.tag in (AUXILIARY, PUNCTUATION)
                        and not before.traits & COPULA)
        return not (before.traits & SUBJECT and not before.traits & GAP
                    or before.tag == AUXILIARY and not before.traits & COPULA)
    if entry.role == ADJECTIVE_ONLY:
        if entry.tag == ADVERB:  # "Well, ..."
            return before.traits & ARTICLE and after.tag > ADVERB or at == 0 and after.form != PAST
        if entry.amount and (after.tag in (NOUN, ADJECTIVE) or before.form == PLURAL):
            return False
        return not (
            before.traits & COPULA or before.role in (DEGREE, AND, NEGATOR, EXCESS)
            or before.tag == ADVERB or before.tag == PUNCTUATION and after.tag != VERB
            and after.tag != AUXILIARY and after.tag != PREPOSITION
        )
    return False


cdef int measured_noun(
    const Table* table, const Sentence* s, const Entry* adjective, int at
) noexcept nogil:
    """The token of the noun that an adjective of amount measures, or -1."""
    cdef const Entry* word
    cdef int scales = adjective.up | adjective.down, noun = -1, near
    cdef bint attributive = False
    for near in range(at + 1, min(at + 5, s.count)):  # "long battery life": the last noun rules
        word = s.tokens[near].entry
        if word.role != SCALE and scales_of(table, word) & scales:
            noun = near
        elif word.tag > ADJECTIVE or word.tag == VERB and not word.traits & CAN_NOUN:
            break
        attributive |= word.tag == NOUN and not word.traits & VAGUE
    if noun >= 0 or attributive:
        return noun
    for near in range(at - 1, max(at - NOUN_REACH, 0) - 1, -1):  # "the wait was long"
        word = s.tokens[near].entry
        if word.role != SCALE and scales_of(table, word) & scales:
            return near
        if word.role in (CONTRAST, PAUSE, SUBORDINATOR) or word.traits & SUBJECT:
            break
        if word.tag == NOUN and not word.traits & VAGUE and word_at(s, near - 1).role == AND:
            break
    return -1


cdef inline int scales_of(const Table* table, const Entry* noun) noexcept nogil:
    return table.entries[noun.lemma].up | table.entries[noun.lemma].down


cdef bint is_foreign(const Sentence* s) noexcept nogil:
    cdef int lead = 0, at
    cdef const Entry* word
    cdef const Token* token
    for at in range(s.count):
        token = s.tokens + at
        word = token.entry
        if fabsf(word.opinion) >= 0.4 and token.end - token.start >= 5:  # seldom a false friend
            lead -= 6
        elif at and is_capitalised(s, token):  # a name
            continue
        elif word.traits & FOREIGN:
            lead += 4
        elif word.traits & NATIVE:
            lead -= 4
        elif word.tag == UNKNOWN:
            lead += 2
        elif word.tag <= ADVERB:
            lead -= 1
    return lead >= 4
