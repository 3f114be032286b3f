# The opinions in one sentence: its concepts, changed by negation, degree, contrast and the rest.

cdef enum:
    NEGATION_REACH = 9  # tokens

cdef struct Opinion:
    const Entry* entry
    int first, last  # its tokens
    int partner  # the token that gave it its sign, such as "room" for "small"; else -1
    float valence  # what the concept means here, before negation
    float intensity
    float value  # valence x intensity, turned by negation and weighted by its clause
    float weight  # the share of `value` that comes from contrast with other clauses
    bint negated
    bint felt  # its poles apply as the space has them

cdef struct Opinions:
    int count
    Opinion items[MOST_TOKENS + SPARE_TOKENS]

cdef struct Scope:  # what the words so far do to the next opinion
    int negator, negation_end  # the negator's token, and the last one that it reaches
    int bare  # the negator's own opinion, which stands until it negates something; else -1
    int negated_last  # the last token of the opinion that it negated
    float negated_valence
    bint only_bad  # it is a word of relief, which negates nothing good
    int degree_end, excess, wish_end, concession_end
    bint mere_prospect  # the wish turns only comparatives: "would be nicer", "would be ideal"
    float degree, clause_weight, sentence_weight
    int contrasted  # the opinions that have been weighted down by a later "but"
    bint addition, unreal
    float asked  # the value of the question before this sentence


cdef inline Opinion* add_opinion(
    Opinions* found, const Entry* entry, int first, int last, float valence
) noexcept nogil:
    cdef Opinion* opinion = found.items + found.count
    opinion[0] = Opinion(entry, first, last, -1, valence, 1, valence, 1, False, True)
    found.count += 1
    return opinion


cdef bint escapes_negation(const Sentence* s, const Scope* scope, int first) noexcept nogil:
    """Whether a bad thing is taken for granted, as in "never opened this awful book"."""
    cdef bint after_verb = False
    cdef const Entry* word
    for at in range(scope.negator + 1, first):
        word = s.tokens[at].entry
        if after_verb and (word.traits & DEFINITE or word.tag == PREPOSITION):
            return s.tokens[first].entry.tag != VERB and not scope.only_bad
        after_verb |= word.tag <= VERB and not word.traits & LIGHT
    # "People who don't signal annoy me": the negation belongs to the first verb.
    word = s.tokens[first].entry
    return (
        word.tag == VERB and word.form != GERUND and first - 1 > scope.negator
        and word_at(s, first - 1).traits & (CAN_VERB | LIGHT) == CAN_VERB
        and word_at(s, scope.negator - 1).tag == AUXILIARY and word_at(s, first - 1).tag <= VERB
    )


cdef bint is_extreme(const Sentence* s, const Scope* scope, const Opinion* o) noexcept nogil:
    """Whether negation sets a record: "couldn't be happier", "never felt so ill"."""
    cdef uint32_t traits = word_at(s, scope.negator).traits | word_at(s, scope.negator - 1).traits
    if traits & (EXTREME | PEERLESS) and word_at(s, o.first).form == COMPARATIVE:
        return True
    if not traits & EXTREME:
        return False
    for at in range(scope.negator + 1, o.last):
        if s.tokens[at].entry.traits & EXTREME:
            return True
    return word_at(s, o.first).tag == VERB and precedes_enough(s, o.last)


cdef bint precedes_enough(const Sentence* s, int last) noexcept nogil:
    """Whether "enough" closes the object of a verb: "can't praise the night staff enough"."""
    cdef int at
    for at in range(last + 1, min(last + 8, s.count)):
        if s.tokens[at].entry.traits & ENOUGH:
            return word_at(s, at + 1).tag > ADJECTIVE and word_at(s, at + 1).role != NEGATOR
        if s.tokens[at].entry.role in (PAUSE, CONTRAST, SUBORDINATOR, NEGATOR):
            break
    return False


cdef inline bint is_second_negator(const Sentence* s, const Scope* scope, int at) noexcept nogil:
    """Whether a "not" undoes the negator before it: "nothing I didn't like", "can't not"."""
    return (
        scope.bare >= 0 and at <= min(scope.negation_end, scope.negator + 4)
        and word_at(s, at).traits & MODAL and word_at(s, at).role == NEGATOR
        and (word_at(s, scope.negator).traits & PEERLESS and word_at(s, at - 1).tag == AUXILIARY
             or word_at(s, at - 1) == word_at(s, at))
    )


cdef inline void cancel_negation(Scope* scope, Opinions* found) noexcept nogil:
    found.items[scope.bare].value = 0
    end_phrase(scope)


cdef bint extends_negation(const Sentence* s, const Scope* scope, int at) noexcept nogil:
    """Whether "and" or a comma adds a like quality: "not clean, comfortable or quiet"."""
    cdef const Entry* after = word_at(s, at + 1)
    return (
        at == scope.negated_last + 1 and word_at(s, at - 1).tag == after.tag == ADJECTIVE
        and after.opinion * scope.negated_valence > 0 and word_at(s, at + 2).tag > ADVERB
        and (word_at(s, at).role == AND or word_at(s, at + 2).role in (OR, PAUSE))
    )


cdef void negate(
    const Weights* w, const Sentence* s, Scope* scope, Opinions* found, Opinion* o
) noexcept nogil:
    cdef bint clear = o.valence >= w.clear or o.valence <= -w.clear / 2  # "very little waiting"
    if o.valence < 0 and escapes_negation(s, scope, o.first) or o.valence >= 0 and scope.only_bad:
        return
    if is_extreme(s, scope, o):
        o.intensity = w.emphasis
    else:
        o.negated, o.felt, o.intensity = True, False, min(o.intensity, <float>1)
        o.value = -o.valence * (w.negated_positive if o.valence > 0 else w.negated_negative)
        if o.valence > 0 and word_at(s, o.first).form == SUPERLATIVE:
            o.value *= 0.6  # "not the best" is mild
    if clear:  # the negation is spent, but for a word that follows at once or after "or"
        if scope.bare >= 0:
            found.items[scope.bare].value = 0
        scope.bare, scope.negated_last, scope.negation_end = -1, o.last, o.last + 1
        scope.negated_valence = o.valence


cdef inline void weigh(
    const Table* table, const Weights* w, const Sentence* s, Scope* scope, Opinions* found,
    const Match* match, int first
) noexcept nogil:
    """Add the opinion of a concept, as the words before it change it."""
    cdef const Entry* entry = match.entry
    cdef const Entry* noun
    cdef Opinion* o = add_opinion(found, entry, first, match.last, entry.opinion)
    cdef const Token* token = s.tokens + first
    if entry.role == SCALE:
        o.partner = measured_noun(table, s, entry, first)
        if o.partner >= 0:
            noun = table.entries + s.tokens[o.partner].entry.lemma
            o.valence = w.scale if entry.up & noun.up or entry.down & noun.down else -w.scale
            o.felt = False
    if scope.excess >= 0 and first == scope.excess + 1:
        # "Not too good" is plain negation, and "too cute" is praise.
        if o.valence < (w.clear if first <= scope.negation_end else 0.6) or o.partner >= 0:
            o.valence, o.felt = min(o.valence, -w.excess), o.valence < -w.clear
            o.first = scope.excess
    elif first <= scope.negation_end and word_at(s, o.last + 1).traits & ENOUGH:
        if o.valence < w.excess and is_quality(token.entry):  # "not hot enough"
            o.valence, o.last = w.excess, o.last + 1
    o.value, o.intensity = o.valence, match.degree
    if first <= scope.degree_end and o.valence:
        o.intensity *= scope.degree
        if fabsf(o.valence) >= w.clear:
            scope.degree_end = -1
    if s.marks[first] & STRETCHED or is_shouted(s, token):
        o.intensity *= w.emphasis
    if token.entry.role == NEGATOR or word_at(s, first + 1).role == NEGATOR and o.last > first:
        o.negated = True  # the phrase has its negation in it, and so may the next word
        if is_second_negator(s, scope, first):
            o.value, o.felt = -w.negated_negative * o.valence, False
            cancel_negation(scope, found)
        scope.negated_valence = -o.valence
        scope.negated_last, scope.negation_end, scope.bare = o.last, -1, -1
        scope.negator, scope.only_bad = first, False
        if (token.entry.traits | word_at(s, first - 1).traits) & EXTREME and o.valence < 0:
            if word_at(s, o.last).tag == VERB and precedes_enough(s, o.last):
                o.valence = o.value = -o.valence
                o.negated = o.felt = False
    elif entry.tag == SYMBOL or entry.tag == INTERJECTION:
        return
    elif token.entry.role == WISH and word_at(s, o.last).tag > ADVERB:  # "wish it had"
        scope.wish_end, scope.mere_prospect = o.last + NEGATION_REACH, False
    elif first <= scope.negation_end:
        negate(w, s, scope, found, o)
    elif first <= scope.wish_end:
        o.felt = False
        if token.entry.form == COMPARATIVE or word_at(s, first - 1).traits & COMPARING or (
            o.valence > 0 and not (scope.mere_prospect or word_at(s, first - 1).traits & DEFINITE)
        ):
            o.value, o.negated = -w.wish * fabsf(o.valence), True
        else:
            o.value *= w.unreal
        if fabsf(o.valence) >= w.clear and scope.bare >= 0:
            found.items[scope.bare].value = 0
    if first > scope.concession_end:
        scope.clause_weight = 1
    o.value *= o.intensity * scope.clause_weight
    o.weight = scope.sentence_weight
    if scope.unreal:
        o.felt = False


cdef inline void end_phrase(Scope* scope) noexcept nogil:
    scope.negation_end = scope.degree_end = scope.bare = -1


cdef inline void end_clause(Scope* scope) noexcept nogil:
    end_phrase(scope)
    scope.wish_end = scope.negated_last = -9
    scope.concession_end = MOST_TOKENS + SPARE_TOKENS
    scope.clause_weight, scope.unreal = 1, False


cdef void add_cue(Scope* scope, Opinions* found, const Match* match, int first) noexcept nogil:
    """Add the faint complaint that a negation or a wish is in itself."""
    cdef Opinion* o = add_opinion(found, match.entry, first, match.last, -0.01 * match.entry.amount)
    o.value *= scope.clause_weight
    o.weight, o.felt, scope.bare = scope.sentence_weight, False, found.count - 1


cdef bint undo_last(Opinions* found, int noun, int last) noexcept nogil:
    """If the last opinion is a bad thing at the token `noun`, negate it from behind."""
    if not found.count:
        return False
    cdef Opinion* o = found.items + found.count - 1
    if o.last != noun or o.value >= 0 or o.negated or o.entry.tag > NOUN:
        return False
    o.value, o.negated, o.felt, o.last = -o.value, True, False, last
    return True


cdef void apply_role(
    const Weights* w, const Sentence* s, Scope* scope, Opinions* found, const Match* match,
    int first
) noexcept nogil:
    """Let a function word open or close a scope."""
    cdef int role = match.entry.role, last = match.last, at
    if role == NEGATOR and first <= scope.negation_end and word_at(s, last).role == CONTRAST:
        role = CONTRAST  # "didn't add anything but it was fun"
    if role in (PAUSE, AND) and extends_negation(s, scope, first):
        scope.negation_end = last + 1
    elif role == PAUSE or role == SUBORDINATOR:
        end_clause(scope)
    elif role == AND:
        end_phrase(scope)
    elif role == OR:
        if first - scope.negated_last <= 2:
            scope.negation_end = last + 3
    elif role == NEGATOR or role == LACK:
        if is_second_negator(s, scope, first) or (  # or "never fails to", but not "can't be less"
            role == LACK and first <= scope.negation_end and scope.bare >= 0
            and not match.entry.traits & COMPARING
        ):
            cancel_negation(scope, found)
        elif first == 0 and word_at(s, last + 1).traits & (SUBJECT | GAP) and (
            word_at(s, last + 1).tag == PRONOUN and word_at(s, last + 2).tag == AUXILIARY
            and match.entry.tag != PRONOUN
        ):
            pass  # "No it was great"
        elif last + 1 == s.count and word_at(s, first - 1).role == PAUSE and (
            undo_last(found, first - 2, last)
        ):
            pass  # "Complaints: none"
        else:
            scope.negator, scope.negation_end, scope.only_bad = first, last + NEGATION_REACH, False
            if role == LACK:
                scope.negation_end = last + 3
            add_cue(scope, found, match, first)
            if first <= scope.wish_end:  # "wish it wasn't so loud" says that it is
                scope.negation_end = scope.wish_end = scope.bare = -1
    elif role == WISH:
        if first > scope.negation_end and not (
            first == last and (word_at(s, first - 1).traits & COPULA or follows_modifier(s, first))
        ):
            scope.wish_end, scope.mere_prospect = last + NEGATION_REACH, match.entry.amount < 5
            add_cue(scope, found, match, first)
    elif role == CONDITION or role == CONCESSION:
        end_clause(scope)
        scope.unreal = role == CONDITION
        scope.clause_weight = w.unreal if scope.unreal else w.concession
        for at in range(min(last + 9, s.count) - 1, last + 2, -1):  # "despite the rain we ..."
            if s.tokens[at].entry.traits & SUBJECT and s.tokens[at - 1].entry.tag == NOUN:
                scope.concession_end = at
    elif role == ADDITION:
        scope.addition = True
    elif role == CONTRAST:
        end_clause(scope)
        if scope.addition:  # "not only ... but also"
            scope.addition = False
            return
        for index in range(scope.contrasted, found.count):
            found.items[index].weight = w.before_contrast
        scope.contrasted, scope.sentence_weight = found.count, w.after_contrast
        if match.entry.amount and match.entry.role == CONTRAST:
            add_cue(scope, found, match, first)
            scope.bare = -1


cdef inline bint modifies(
    const Weights* w, const Sentence* s, Scope* scope, Opinions* found, Match* match, int first
) noexcept nogil:
    """Apply a word that is either a modifier or a concept. True if it is only a modifier."""
    cdef const Entry* entry = match.entry
    cdef const Entry* after = word_at(s, match.last + 1)
    if entry.role == DEGREE or entry.role == ANSWER:
        if entry.role == ANSWER and scope.asked and is_alone(s, first, match.last):
            add_opinion(found, entry, first, match.last, w.answer * scope.asked).felt = False
            return True
        if first == scope.excess + 1 and after.opinion < w.clear:
            return False  # "too much salt", but not "too much fun"
        if entry.amount and (is_quality(after) or after.opinion and after.tag != NOUN
                             or not entry.opinion):
            scope.degree = 0.01 * entry.amount * (scope.degree if first <= scope.degree_end else 1)
            scope.degree, scope.degree_end = min(scope.degree, <float>2), match.last + 3
            return True
    elif entry.role == EXCESS:
        if is_quality(after):
            scope.excess = match.last
        return True
    elif entry.role == RELIEF:
        if first > scope.negation_end and first > scope.wish_end:
            scope.negator, scope.negation_end, scope.only_bad = first, match.last + 4, True
    elif entry.role == REQUEST:
        if first == 0 and scope.wish_end >= 0:
            add_cue(scope, found, match, first)
        return True
    elif entry.role == FREE:
        if undo_last(found, first - 1, first):
            return True
    elif entry.tag == ADVERB and entry.role == PLAIN and after.tag == ADJECTIVE:
        if entry.opinion * after.opinion < -w.clear * w.clear:  # "spectacularly bad"
            scope.degree, scope.degree_end = w.emphasis, first + 1
            return True
    return means_otherwise(s, entry, first)


cdef inline Match concept_at(
    const Table* table, const Sentence* s, int first, bint may_start_phrase
) noexcept nogil:
    """The scored phrase that starts at a token, or else its word."""
    cdef const Entry* word = s.tokens[first].entry
    cdef Match match = Match(NULL, first, 1, 1), negated
    cdef int at
    if may_start_phrase:
        match = longest_phrase(table, s, first, False)
    if word_at(s, match.last).role == NEGATOR or word.role == NEGATOR:
        if not match.entry or match.entry.role == NEGATOR:  # "definitely not work"
            negated = negated_phrase(table, s, match.last)
            match = negated if negated.entry else match
    if word.role == NEGATOR and match.last - first >= match.words:  # "never felt so welcome"
        for at in range(first + 1, match.last):
            if word.traits & s.tokens[at].entry.traits & EXTREME:
                match.entry = NULL
    if s.traits & OWN and match.entry and not match.entry.traits & OWN:
        for at in range(first, match.last + 1):  # a user's word or phrase wins over ours
            if s.tokens[at].entry.traits & OWN or at > first and starts_own_phrase(table, s, at):
                match.entry = NULL
    return match if match.entry else Match(word, first, 1, 1)


cdef bint starts_own_phrase(const Table* table, const Sentence* s, int at) noexcept nogil:
    cdef Match match = longest_phrase(table, s, at, False)
    return match.entry and match.entry.traits & OWN


cdef inline void find_opinions(
    const Table* table, const Weights* w, const Sentence* s, float asked, Opinions* found
) noexcept nogil:
    """Fill `found`. `asked` is the value of the sentence before, if that was a question."""
    cdef uint16_t starts[MOST_TOKENS + SPARE_TOKENS]
    cdef int n_starts = 0, first, done = 0
    cdef int32_t following = table.stop, solid = table.stop
    cdef bint paired, every = s.traits & ENOUGH != 0  # any word can be "not ... enough"
    cdef const Entry* word
    cdef Match match
    cdef bint foreign = s.traits & FOREIGN and is_foreign(s)
    cdef Scope scope
    memset(&scope, 0, sizeof(Scope))
    end_clause(&scope)
    scope.excess, scope.sentence_weight, scope.asked = -9, 1, asked
    # Most tokens do nothing. List the others without a branch, from the end so as to know the
    # next word, and the next one that is no gap.
    for first in range(s.count - 1, -1, -1):
        word = s.tokens[first].entry
        paired = has_pair(table, word.lemma, following) | has_pair(table, word.lemma, solid)
        starts[n_starts] = first << 1 | paired
        n_starts += paired | (word.traits & ACTIVE != 0) | every
        following = word.lemma
        solid = solid if word.traits & GAP else following
    if is_request(w, s):
        scope.wish_end = NEGATION_REACH
    found.count = 0
    while n_starts:
        n_starts -= 1
        first = starts[n_starts] >> 1
        if first < done or foreign and s.tokens[first].entry.tag != SYMBOL:
            continue
        match = concept_at(table, s, first, starts[n_starts] & 1)
        done, word = match.last + 1, match.entry
        if word.role >= NEUTRAL:
            if word.role == NEGATOR and asked and is_alone(s, first, match.last):
                add_opinion(found, word, first, match.last, -w.answer * asked).felt = False
            else:
                apply_role(w, s, &scope, found, &match, first)
        elif modifies(w, s, &scope, found, &match, first):
            if scope.excess == match.last and (not n_starts or starts[n_starts - 1] >> 1 != done):
                starts[n_starts] = done << 1  # any quality can be "too ..."
                n_starts += 1
        elif word.traits & (ACTIVE | SCORED) or scope.excess == first - 1 or (
            first <= scope.negation_end and word_at(s, done).traits & ENOUGH
        ):
            weigh(table, w, s, &scope, found, &match, first)
