# Filling the table: word forms, the grammar's word lists, the space's concepts, a user's lexicon.

cdef enum:
    LONGEST_NAME = 200  # bytes
    N_AFFECT = 10  # the columns of a space's affect
    OPINION_COLUMN = 1
    FIRST_POLE_COLUMN = 2
    N_POLES = 8

cdef float FAINTEST_OPINION = 0.015  # below this, a reading is the projection's noise
cdef float FAINTEST_POLE = 0.2  # where the Hourglass's first level starts
cdef float LEAST_SURPRISE = 0.06  # a phrase is scored if it differs this much from its words


cdef inline int32_t line_end(const uint8_t* lines, int32_t at, int32_t size) noexcept:
    cdef const uint8_t* found = <const uint8_t*>memchr(lines + at, c"\n", size - at)
    return <int32_t>(found - lines) if found else size


cdef inline float strongest(const float* poles) noexcept nogil:
    cdef float most = 0
    for pole in range(N_POLES):
        most = max(most, poles[pole])
    return most


@cython.final
cdef class Vocabulary:
    """Every word and phrase that a scanner knows. `text.grammar` fills it."""

    cdef Table table
    cdef object memory
    cdef list decoded  # the names that results have needed so far
    cdef Sentence name
    cdef const float[:, ::1] affect
    cdef bytes names
    cdef int32_t[::1] name_starts
    cdef uint8_t[::1] is_phrase
    cdef readonly list own_names  # of the concepts past the space's

    def __cinit__(self, bytes names, const float[:, ::1] affect):
        if affect.shape[1] != N_AFFECT or names.count(b"\n") + 1 != affect.shape[0]:
            raise ValueError("expected one row of affect for each concept")
        if len(names) > INT32_MAX - 1:
            raise ValueError("the names of a space may take at most 2 GB")
        self.names, self.affect, self.own_names = names, affect, []
        self.decoded = untracked([None] * affect.shape[0])
        self.name_starts = np.empty(affect.shape[0] + 1, np.int32)
        self.is_phrase = np.zeros(affect.shape[0], np.uint8)
        self.reserve(100_000 + affect.shape[0])
        memset(self.table.entries, 0, sizeof(Entry))
        self.table.entries[MISSING].concept = -1
        self.table.entries[MISSING].traits = CAN_NOUN
        self.table.count = 1
        self.table.number = self.word(b"#")
        self.table.possessive = self.word(b"one's")
        self.table.stop = self.word(b".")
        self.table.negation = self.word(b"not")
        self.table.entries[self.table.number].tag = NUMBER
        self.table.entries[self.table.number].traits = GAP
        self.table.entries[self.table.stop].tag = PUNCTUATION

    cdef inline int reserve(self, Py_ssize_t more) except -1:
        """Make room for more entries. This can move them: hold indices across it, not pointers."""
        if self.table.count + more > self.table.room:
            self.memory = grow(&self.table, self.table.count + more)
        return 0

    cdef int32_t word(self, bytes spelling) except -1:
        self.reserve(1)
        return insert(&self.table, word_key(spelling, min(len(spelling), LONGEST_WORD)))

    def add_forms(self, bytes forms):
        """Add lines of `word lemma synonym TFP`: a Tag, a Form and the CAN_ traits, a digit each.

        The commonest word comes first, and an empty lemma or synonym is none.
        """
        cdef const uint8_t* lines = forms
        cdef int32_t size = len(forms), at, end, start, field
        cdef int32_t found[3]
        cdef Entry* entry
        for fields in range(1, 4, 2):  # the words alone first, to number them by frequency
            at = 0
            while at < size:
                self.reserve(3)
                end = line_end(lines, at, size)
                for field in range(fields):
                    start = at
                    while at < end and lines[at] != c" ":
                        at += 1
                    found[field] = MISSING
                    if 0 < at - start <= LONGEST_WORD:
                        found[field] = insert(&self.table, word_key(lines + start, at - start))
                    at += 1
                if fields == 3 and found[0] and at + 3 == end:
                    entry = self.table.entries + found[0]
                    entry.tag, entry.form = lines[at] & 7, lines[at + 1] & 7
                    entry.traits |= lines[at + 2] & 7 | LISTED
                    entry.source, entry.other = found[1] or found[0], found[2]
                    if entry.form <= PLURAL:
                        entry.lemma = entry.source
                at = end + 1

    def add_suffix(self, bytes ending, bytes base):
        """Let an unknown word with this ending be a form of the word that ends in `base`."""
        if self.table.n_suffixes == MOST_SUFFIXES or not ending or max(len(ending), len(base)) > 7:
            raise ValueError(f"cannot add the suffix {ending!r}")
        cdef Suffix* suffix = &self.table.suffixes[self.table.n_suffixes]
        memcpy(suffix.ending, <const char*>ending, len(ending))
        memcpy(suffix.base, <const char*>base, len(base))
        suffix.ending_size, suffix.base_size = len(ending), len(base)
        self.table.n_suffixes += 1

    def add_spelling(self, bytes spelling, bytes first, bytes second):
        """Let one word stand for two, or for the first alone if the second is empty."""
        cdef int32_t index = self.word(spelling), source = self.word(first)
        cdef int32_t other = self.word(second) if second else MISSING
        cdef Entry* entry = self.table.entries + index
        cdef uint64_t key = entry.key
        if other:
            entry.traits, entry.source, entry.other = CONTRACTION | LISTED, source, other
        else:
            entry[0] = self.table.entries[source]
            entry.key, entry.source = key, source

    def add_grammar(
        self, list names, int role=0, int tag=0, uint32_t traits=0, float amount=0,
        int up=0, int down=0
    ):
        """Give words or phrases a role, a tag, traits, or a direction on some scales."""
        cdef Entry* entry
        cdef bytes name
        for name in names:
            index = self.add_name(name, len(name), True) if b" " in name else self.word(name)
            entry = self.table.entries + <int32_t>index
            entry.traits |= traits
            entry.up |= up
            entry.down |= down
            if role:
                entry.role, entry.amount = role, <uint8_t>(100 * amount + 0.5)
                entry.traits |= ACTIVE
            if tag:
                entry.tag = tag
            if tag > ADVERB:
                entry.traits &= ~(CAN_NOUN | CAN_VERB | CAN_ADJECTIVE)

    def add_words(self):
        """Add the space's concepts of one word, and let their forms inherit from them."""
        cdef const uint8_t* names = self.names
        cdef int32_t size = len(self.names), row, at = 0, end, index
        for row in range(self.affect.shape[0]):
            self.name_starts[row], end = at, line_end(names, at, size)
            self.is_phrase[row] = is_phrase(names + at, end - at)
            if not self.is_phrase[row]:
                self.set_concept(self.add_name(names + at, end - at, False), row)
            at = end + 1
        self.name_starts[self.affect.shape[0]] = at
        for index in range(1, self.table.count):
            if self.table.entries[index].concept < 0:
                self.inherit(index)

    def add_phrases(self):
        """Add the space's other concepts."""
        cdef const uint8_t* names = self.names
        cdef int32_t row, at
        for row in range(self.affect.shape[0]):
            if self.is_phrase[row]:
                at = self.name_starts[row]
                self.add_phrase(names + at, self.name_starts[row + 1] - 1 - at, row)

    def add_lexicon(self, dict lexicon):
        """Add a user's words and phrases, which override the space and the grammar."""
        cdef Entry* entry
        cdef Entry* word
        cdef int32_t index
        for name, opinion in lexicon.items():
            index = self.add_own(name, "lexicon entry", True)
            entry = self.table.entries + index
            entry.concept, entry.opinion = self.affect.shape[0] + len(self.own_names), opinion
            entry.role = PLAIN
            entry.traits = (entry.traits | OWN | ACTIVE) & ~(EMOTIVE | NAME | FOREIGN | LIGHT)
            self.own_names.append(name)
            for position in range(self.name.count):
                word = <Entry*>self.name.tokens[position].entry
                word.traits = word.traits & ~FOREIGN | NATIVE
        for index in range(1, self.table.count if lexicon else 0):
            entry = self.table.entries + index
            if self.table.entries[entry.source].traits & OWN and not entry.traits & OWN:
                self.inherit(index)

    def add_seed(self, str name):
        """Return the concept of a category's seed. A new one changes no text's polarity."""
        spelling = name.encode("utf-8", "surrogatepass")
        if self.read_name(spelling, len(spelling), False) and self.name.count == 1:
            if self.name.tokens[0].entry.concept >= 0:  # perhaps as a form of another word
                return self.name.tokens[0].entry.concept
        cdef int32_t index = self.add_own(name, "seed", False)
        cdef Entry* entry = self.table.entries + index
        if entry.concept < 0:
            entry.concept = self.affect.shape[0] + len(self.own_names)
            self.own_names.append(name)
        return entry.concept

    cdef int32_t add_own(self, str name, str kind, bint scored) except -1:
        spelling = name.encode("utf-8", "surrogatepass")
        cdef int32_t index = self.add_name(spelling, len(spelling), True, scored)
        if not index:
            raise ValueError(
                f"the {kind} {name[:80]!r} is not a word, an emoji, or a phrase of at most "
                f"{LONGEST_NAME} bytes inside one sentence"
            )
        return index

    cdef void inherit(self, int32_t index) noexcept:
        cdef Entry* entry = self.table.entries + index
        cdef const Entry* source = self.table.entries + entry.source
        if entry.traits & CONTRACTION or source.concept < 0:
            return
        entry.concept, entry.opinion = source.concept, source.opinion
        entry.traits = entry.traits & ~EMOTIVE | source.traits & (OWN | EMOTIVE)
        if (source.role == ADJECTIVE_ONLY and entry.form <= PLURAL  # "means", "goods"
                or source.tag == ADJECTIVE and entry.tag == NOUN and entry.form == PLURAL):
            entry.opinion, entry.traits = 0, entry.traits & ~EMOTIVE
        if entry.opinion or entry.traits & EMOTIVE:
            entry.traits |= ACTIVE
        if source.traits & OWN:
            entry.role = PLAIN

    cdef void set_concept(self, int32_t index, int32_t row) noexcept:
        cdef Entry* entry = self.table.entries + index
        # Function words carry no affect, whatever a knowledge base says of "will" or "a".
        if not index or ADVERB < entry.tag < INTERJECTION or NUMBER <= entry.tag < SYMBOL:
            return
        entry.concept, entry.opinion = row, self.affect[row, OPINION_COLUMN]
        entry.traits &= ~EMOTIVE
        if fabsf(entry.opinion) < FAINTEST_OPINION:
            entry.opinion = 0
        if strongest(&self.affect[row, FIRST_POLE_COLUMN]) >= FAINTEST_POLE:
            entry.traits |= EMOTIVE
        if entry.opinion or entry.traits & EMOTIVE:
            entry.traits |= ACTIVE

    cdef int add_phrase(self, const uint8_t* name, int32_t size, int32_t row) except -1:
        """Add a concept of several words. It is scored if it means more than they do."""
        if not self.read_name(name, size) or self.name.count < 2:
            return 0
        cdef float words = 0, emotion = strongest(&self.affect[row, FIRST_POLE_COLUMN])
        cdef float opinion = self.affect[row, OPINION_COLUMN]
        cdef bint ruled = False, open_negation = False, has_content = False
        cdef const Entry* entry = self.name.tokens[0].entry
        for position in range(self.name.count):
            entry = self.name.tokens[position].entry
            words += entry.opinion
            ruled |= entry.role != PLAIN
            has_content |= entry.tag <= ADJECTIVE
            open_negation = entry.role == NEGATOR or open_negation and (
                entry.tag == AUXILIARY or entry.traits & GAP and entry.tag == ADVERB
            )
            if entry.traits & EMOTIVE:
                emotion = 0
        # "Have-not" is a word and "8)" a face, but more often they are grammar.
        if open_negation and not has_content or entry.tag == PUNCTUATION:
            return 0
        # A phrase with no opinion of its own must not hide a negator or the like from the rules.
        cdef bint scored = emotion >= FAINTEST_POLE or (
            fabsf(opinion - words) > LEAST_SURPRISE + 0.25 * fabsf(words)
            or words != 0 and opinion == 0  # "hard of hearing"
            or ruled and (fabsf(opinion) > 2 * LEAST_SURPRISE or memchr(name, c"-", size) != NULL)
        )
        cdef int32_t index = self.add_path(scored, False)
        if index:
            self.set_concept(index, row)
        return 0

    cdef bint read_name(self, const uint8_t* name, int32_t size, bint learn=True) except -1:
        """Tokenise a name as a text would be. False if no text could hold it as one concept."""
        self.reserve(3 * LONGEST_NAME)
        if not 0 < size <= LONGEST_NAME:
            return False
        open_text(&self.name, name, size)
        return read_sentence(&self.table, &self.name, 0, learn) >= size and self.name.count > 0

    cdef int32_t add_name(
        self, const uint8_t* name, int32_t size, bint required, bint scored=True
    ) except -1:
        """The entry for a word or emoticon; if `required`, also for a phrase."""
        cdef int32_t index
        if is_face(name, size):
            self.name.count = 0
            index = self.word(name[:size].lower().replace(b" ", b"_"))
            self.table.entries[index].tag = SYMBOL
            self.table.emoticon[name[0]] = True
            return index
        if not self.read_name(name, size):
            return MISSING
        if self.name.count > 1:
            return self.add_path(scored, True) if required else MISSING
        cdef const Token* token = self.name.tokens
        if not required and (token.end - token.start < size or self.name.marks[0]):
            return MISSING
        return <int32_t>(token.entry - self.table.entries)

    cdef int32_t add_path(self, bint scored, bint required) noexcept:
        """Add the steps of the name just read. Return its entry, unless another name has it."""
        cdef Entry* entries = self.table.entries
        cdef const Token* tokens = self.name.tokens
        cdef const Entry* word
        cdef int32_t index = tokens[0].entry.lemma, lemma
        cdef bint paired = False
        cdef int last = self.name.count - 1
        cdef uint32_t shape = 0
        for position in range(last + 1):
            word = tokens[position].entry
            lemma = word.lemma
            if 0 < position < last and word.traits & POSSESSIVE:
                lemma = self.table.possessive
            elif position and not paired and scored and (
                position == last or not word.traits & ARTICLE
            ):
                add_pair(&self.table, tokens[0].entry.lemma, lemma)
                paired = True
            if position:
                entries[index].traits |= STEM
                index = insert(&self.table, step_key(index, lemma))
                entries[index].traits |= SCORED_PATH if scored else 0
            shape |= shape_of(word, position)
        word = tokens[last].entry
        cdef bint hyphenated = (
            not required and self.name.text[max(tokens[last].start - 1, 0)] == c"-"
            and ADVERB <= word.tag < INTERJECTION and not word.opinion
        )
        # Of names with the same lemmas, a scored one wins, then the one that allows most forms.
        cdef Entry* entry = entries + index
        cdef bint was_scored = entry.traits & SCORED != 0
        if not required and (entry.concept >= 0 or was_scored):
            if scored < was_scored or scored == was_scored and (
                hyphenated or shape >= entry.shape and not entry.traits & HYPHENATED
            ):
                return MISSING
        entry.traits = entry.traits & ~HYPHENATED | HYPHENATED * hyphenated
        if scored or not was_scored:
            entry.shape = shape
        entry.traits |= SCORED if scored else 0
        return index

    cdef str name_of(self, int32_t concept):
        if concept >= self.affect.shape[0]:
            return self.own_names[concept - self.affect.shape[0]]
        cdef const char* names = self.names
        name = self.decoded[concept]
        if name is None:
            name = names[self.name_starts[concept]:self.name_starts[concept + 1] - 1].decode()
            self.decoded[concept] = name
        return name


cdef bint is_face(const uint8_t* name, int32_t size) noexcept:
    """Whether a name is an emoticon: a few ASCII characters, the first of them punctuation.

    A space in it was an underscore before the name was normalised: "^ ^".
    """
    if not 1 < size < 8 or is_letter(name[0]) or is_digit(name[0]) or name[0] in b"#'":
        return False
    for at in range(size):
        if not 32 <= name[at] < 128:
            return False
    return True


cdef bint is_phrase(const uint8_t* name, int32_t size) noexcept:
    for at in range(size):
        if name[at] in b" -" or name[at] == c"/" and not is_digit(name[0]):
            return not is_face(name, size)
    return False
