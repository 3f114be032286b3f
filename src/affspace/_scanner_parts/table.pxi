# The table that holds every word and phrase that the scanner knows.
#
# A word is keyed by its folded bytes. A phrase is a path of entries, each keyed by the entry
# before it and the lemma of its own last word, so one hash table is also the phrase trie.

cpdef enum Tag:  # the commonest part of speech
    UNKNOWN, NOUN, VERB, ADJECTIVE, ADVERB  # content words, which come first
    DETERMINER, PRONOUN, PREPOSITION, AUXILIARY, CONJUNCTION, INTERJECTION
    NUMBER, PUNCTUATION, SYMBOL

cpdef enum Form:
    BASE, PAST, GERUND, PLURAL  # inflections, which share their lemma's phrases
    COMPARATIVE, SUPERLATIVE, MANNER  # derived words, which only share its affect

cpdef enum Role:  # what a word does to the opinions near it; grammar.txt explains each
    PLAIN, SCALE, VERB_ONLY, ADJECTIVE_ONLY, ANSWER, DEGREE, EXCESS, RELIEF, FREE, REQUEST
    NEUTRAL, NEGATOR, LACK, WISH, CONDITION, CONCESSION, CONTRAST, ADDITION
    AND, OR, SUBORDINATOR, PAUSE

cpdef enum Trait:  # bits; grammar.txt explains those that it sets
    CAN_NOUN = 1 << 0
    CAN_VERB = 1 << 1
    CAN_ADJECTIVE = 1 << 2
    ARTICLE = 1 << 3
    GAP = 1 << 4
    LIGHT = 1 << 5
    DEFINITE = 1 << 6
    SUBJECT = 1 << 7
    COPULA = 1 << 8
    MODAL = 1 << 9
    VAGUE = 1 << 10
    NAME = 1 << 11
    FOREIGN = 1 << 12
    NATIVE = 1 << 13
    ABBREVIATION = 1 << 14
    DOMAIN = 1 << 15
    EXTREME = 1 << 16
    ENOUGH = 1 << 17
    CONTRACTION = 1 << 18
    LISTED = 1 << 19  # a common word, which a hashtag may be split into
    ACTIVE = 1 << 20  # has a role, an opinion or an emotion
    EMOTIVE = 1 << 21
    STEM = 1 << 22  # starts a longer phrase
    SCORED = 1 << 23  # a phrase that takes the place of its words
    SCORED_PATH = 1 << 24  # such a phrase, or the start of one
    OWN = 1 << 25  # from the user's lexicon
    POSSESSIVE = 1 << 26
    PEERLESS = 1 << 27
    COMPARING = 1 << 28
    STATEMENT = 1 << 29
    HYPHENATED = 1 << 30  # a phrase that is another without its hyphen: "turn-off", "with-it"

cdef enum:
    MISSING = 0  # the entry of every unknown word
    PAIR_BITS = 13
    LONGEST_WORD = 63  # bytes; a longer run of letters is an unknown word
    MOST_SUFFIXES = 32

cdef struct Entry:
    uint64_t key
    uint32_t traits
    int32_t lemma  # the entry that stands for this word in phrases
    int32_t concept  # a row of the space, or past its end a user's entry; -1 for none
    float opinion
    int32_t source  # the entry that this is a form of, or a contraction's first word
    int32_t other  # a synonym, or a contraction's second word
    uint8_t role, tag, form
    uint8_t amount  # the role's strength, in hundredths
    uint8_t up, down  # a bit a scale: which way an adjective points, or a noun is better
    uint16_t shape  # the Form that each word of a phrase must have, two bits a word

cdef struct Suffix:
    uint8_t ending[8]
    uint8_t base[8]
    int ending_size, base_size

cdef struct Table:
    Entry* entries
    uint32_t* slots  # 8 bits of the hash above 24 bits of entry index; 0 is empty
    int32_t count, room, shift
    int32_t number, possessive  # the entries that stand for any number, and any of "my", "her" ...
    int32_t negation, stop  # those of "not" and of "."
    uint64_t pairs[1 << PAIR_BITS]  # a Bloom filter of the word pairs that start a scored phrase
    bint emoticon[128]  # the bytes that can start an emoticon
    Suffix suffixes[MOST_SUFFIXES]
    int n_suffixes

# Keys of up to seven bytes are the bytes themselves. Other keys start with a byte that UTF-8
# never has: 0xFE for the hash of a longer word, and 0xFF for a step of a phrase.


cdef inline uint64_t load(const uint8_t* text) noexcept nogil:
    cdef uint64_t chunk
    memcpy(&chunk, text, 8)
    return chunk


cdef inline uint64_t spread(uint64_t key) noexcept nogil:
    return key * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t extend_key(uint64_t key, uint64_t chunk) noexcept nogil:
    key = spread(key)
    key = spread((key ^ (key >> 29)) + chunk)
    return ((key ^ (key >> 32)) & 0x00FFFFFFFFFFFFFFULL) | 0xFE00000000000000ULL


cdef uint64_t word_key(const uint8_t* word, int size) noexcept nogil:
    cdef uint8_t padded[LONGEST_WORD + 9]
    cdef int at = 8
    memcpy(padded, word, size)
    memset(padded + size, 0, 8)
    cdef uint64_t key = load(padded)
    while at <= size:
        key = extend_key(key, load(padded + at))
        at += 8
    return key


cdef inline uint64_t step_key(int32_t before, int32_t lemma) noexcept nogil:
    return 0xFF00000000000000ULL | (<uint64_t>before << 28) | <uint64_t>lemma


cdef inline uint32_t pair_hash(int32_t first, int32_t second) noexcept nogil:
    return <uint32_t>first * 0x9E3779B1U + <uint32_t>second * 0x85EBCA77U


cdef inline uint64_t pair_bits(uint32_t mixed) noexcept nogil:
    return 1ULL << (mixed >> 7 & 63) | 1ULL << (mixed >> 13 & 63)


cdef inline void add_pair(Table* table, int32_t first, int32_t second) noexcept nogil:
    cdef uint32_t mixed = pair_hash(first, second)
    table.pairs[mixed >> (32 - PAIR_BITS)] |= pair_bits(mixed)


cdef inline bint has_pair(const Table* table, int32_t first, int32_t second) noexcept nogil:
    cdef uint32_t mixed = pair_hash(first, second)
    return pair_bits(mixed) & ~table.pairs[mixed >> (32 - PAIR_BITS)] == 0


cdef inline uint32_t* slot_of(const Table* table, uint64_t key) noexcept nogil:
    """The slot that holds `key`, or the empty one where it belongs."""
    cdef uint64_t mixed = spread(key)
    cdef uint64_t at = mixed >> table.shift
    cdef uint32_t check = <uint32_t>mixed >> 24, slot = table.slots[at]
    while slot and not (slot >> 24 == check and table.entries[slot & 0xFFFFFF].key == key):
        at = (at + 1) & (~0ULL >> table.shift)
        slot = table.slots[at]
    return table.slots + at


cdef inline int32_t find(const Table* table, uint64_t key) noexcept nogil:
    return slot_of(table, key)[0] & 0xFFFFFF


cdef inline void claim(uint32_t* slot, uint64_t key, int32_t index) noexcept nogil:
    slot[0] = (<uint32_t>spread(key) & 0xFF000000U) | <uint32_t>index


cdef int32_t insert(Table* table, uint64_t key) noexcept nogil:
    """The entry of `key`, made if it is new. The caller has reserved room."""
    cdef uint32_t* slot = slot_of(table, key)
    cdef Entry* entry = table.entries + table.count
    if not slot[0]:
        memset(entry, 0, sizeof(Entry))
        entry.key = key
        entry.lemma = entry.source = table.count
        entry.concept = -1
        claim(slot, key, table.count)
        table.count += 1
    return slot[0] & 0xFFFFFF


cdef object grow(Table* table, Py_ssize_t count):
    """Move the table to room for `count` entries, and return the array that now holds it.

    NumPy asks for huge pages, which makes both filling the table and looking words up faster.
    """
    cdef int bits = 13, index
    while (1 << bits) < 2 * count and bits < 26:
        bits += 1
    if bits > 25:
        raise ValueError("the scanner holds at most 16 million words and steps of phrases")
    memory = np.empty((sizeof(uint32_t) << bits) + (sizeof(Entry) << (bits - 1)), np.uint8)
    cdef uint32_t* slots = <uint32_t*>address(memory)
    cdef Entry* entries = <Entry*>(slots + (1 << bits))
    memset(slots, 0, sizeof(uint32_t) << bits)
    if table.count:
        memcpy(entries, table.entries, table.count * sizeof(Entry))
    table.slots, table.entries = slots, entries
    table.room, table.shift = 1 << (bits - 1), 64 - bits
    for index in range(1, table.count):
        claim(slot_of(table, entries[index].key), entries[index].key, index)
    return memory


cdef void* address(array) except? NULL:
    cdef uint8_t[::1] view = array.reshape(-1).view(np.uint8)
    return &view[0] if view.shape[0] else NULL
