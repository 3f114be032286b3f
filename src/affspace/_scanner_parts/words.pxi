# Characters, and the words that need more than one table look-up.

cdef enum Character:
    BLANK, LETTER, DIGIT, APOSTROPHE, SILENT, MARK, PICTURE

# The letters U+00C0 to U+017F without their accents; a space stands for a sign.
cdef const char* UNACCENTED = (
    b"aaaaaaaceeeeiiiidnooooo ouuuuytsaaaaaaaceeeeiiiidnooooo ouuuuyty"
    b"aaaaaaccccccccddddeeeeeeeeeegggggggghhhhiiiiiiiiiiiijjkkklllllll"
    b"lllnnnnnnnnnoooooooorrrrrrssssssssttttttuuuuuuuuuuuuwwyyyzzzzzzs"
)

cdef struct Glyph:
    Character kind
    int size  # in bytes
    uint8_t plain  # the lower-case ASCII character that stands for it, or 0


cdef inline bint is_upper(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c"A") < 26


cdef inline bint is_letter(uint8_t byte) noexcept nogil:
    return is_upper(byte & 0xDF)


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c"0") < 10


cdef inline Glyph glyph_at(const uint8_t* text, int32_t at, int32_t size) noexcept nogil:
    """Classify the character at `at`. Any bytes are safe, and past the end is a blank."""
    if at >= size:
        return Glyph(BLANK, 1, 0)
    cdef uint8_t byte = text[at]
    if byte >= 0x80:
        return wide_glyph(text + at, size - at)
    if is_letter(byte):
        return Glyph(LETTER, 1, byte | 0x20)
    if is_digit(byte):
        return Glyph(DIGIT, 1, byte)
    if byte == c"'" or byte == c"`":
        return Glyph(APOSTROPHE, 1, c"'")
    return Glyph(MARK if byte > 32 or byte == c"\n" else BLANK, 1, byte)


cdef Glyph wide_glyph(const uint8_t* text, int32_t left) noexcept nogil:
    cdef int size = 2 + (text[0] >= 0xE0) + (text[0] >= 0xF0), at
    if text[0] < 0xC2 or text[0] > 0xF4 or size > left:
        return Glyph(BLANK, 1, 0)
    cdef uint32_t code = text[0] & (0x7F >> size)
    for at in range(1, size):
        if text[at] & 0xC0 != 0x80:
            return Glyph(BLANK, 1, 0)
        code = code << 6 | (text[at] & 0x3F)
    if code in (0xB4, 0x2BC, 0x2018, 0x2019):
        return Glyph(APOSTROPHE, size, c"'")
    if 0xC0 <= code < 0x180:
        if UNACCENTED[code - 0xC0] == c" ":
            return Glyph(BLANK, size, 0)
        return Glyph(LETTER, size, UNACCENTED[code - 0xC0])
    # Combining accents, soft hyphen, joiners, variation selectors and skin tones.
    if (0x300 <= code < 0x370 or code in (0xAD, 0x200C, 0x200D) or 0xFE00 <= code < 0xFE10
            or 0x1F3FB <= code <= 0x1F3FF):
        return Glyph(SILENT, size, 0)
    if code in (0x2013, 0x2014, 0x2022, 0xFF0C):  # dashes, bullet, wide comma
        return Glyph(MARK, size, c",")
    if code in (0x2026, 0x2028, 0x2029, 0x3002):  # ellipsis, line ends, ideographic stop
        return Glyph(MARK, size, c".")
    if code == 0x203C or 0x2190 <= code < 0x2C00 or 0x1F000 <= code < 0x1FB00:
        return Glyph(PICTURE, size, 0)
    if code < 0xC0 or 0x2000 <= code < 0x3040 or 0xD800 <= code < 0xF900 or 0xFE10 <= code < 0xFF21:
        return Glyph(BLANK, size, 0)
    return Glyph(LETTER, size, 0)


cdef inline void lower_pair(uint8_t* letter) noexcept nogil:
    """Fold the two bytes of a Greek or Cyrillic capital, as a lexicon's names are folded."""
    cdef uint32_t code = (letter[0] & 0x1F) << 6 | letter[1] & 0x3F
    if 0x391 <= code < 0x3AC or 0x400 <= code < 0x430:
        code += 0x50 if 0x400 <= code < 0x410 else 0x20
        letter[0], letter[1] = 0xC0 | code >> 6, 0x80 | code & 0x3F


cdef struct Word:
    uint8_t folded[LONGEST_WORD + 9]
    int size  # past LONGEST_WORD if it did not fit
    int32_t end
    bint numeric


cdef void read_word(const uint8_t* text, int32_t at, int32_t size, Word* word) noexcept nogil:
    """Fold the letters and digits from `at` on, with the apostrophes and points inside them."""
    cdef Glyph glyph, ahead
    cdef int byte
    word.size = 0
    word.numeric = is_digit(text[at])
    while True:
        glyph = glyph_at(text, at, size)
        if glyph.kind == LETTER:
            if word.numeric and at + 2 < size and is_letter(text[at + 2]):
                break  # "45minutes", but not "3rd"
        elif glyph.kind == APOSTROPHE or glyph.kind == MARK:
            ahead = glyph_at(text, at + glyph.size, size)
            if glyph.kind == APOSTROPHE or glyph.plain == c"*":
                if ahead.kind != LETTER and not (glyph.plain == ahead.plain == c"*"):
                    break
            elif not (word.numeric and ahead.kind == DIGIT and glyph.plain in b".,:/"):
                break
        elif glyph.kind == BLANK or glyph.kind == PICTURE:
            break
        if glyph.kind != SILENT and word.size <= LONGEST_WORD:
            for byte in range(1 if glyph.plain else glyph.size):
                word.folded[word.size] = glyph.plain if glyph.plain else text[at + byte]
                word.size += 1
            if glyph.size == 2 and not glyph.plain:
                lower_pair(word.folded + word.size - 2)
        at += glyph.size
    word.end = at


cdef int32_t find_inflected(const Table* table, const uint8_t* word, int size) noexcept nogil:
    """The known word that `word` is, or is a regular form of."""
    cdef int32_t found = find(table, word_key(word, size))
    cdef uint8_t base[LONGEST_WORD + 9]
    cdef const Suffix* suffix
    cdef int index, kept, added
    for index in range(table.n_suffixes):
        if found:
            break
        suffix = &table.suffixes[index]
        kept, added = size - suffix.ending_size, suffix.base_size
        if (kept >= 3 and word[kept] == suffix.ending[0] and kept + added <= LONGEST_WORD
                and memcmp(word + kept, suffix.ending, size - kept) == 0):
            memcpy(base, word, kept)
            memcpy(base + kept, suffix.base, added)
            found = find(table, word_key(base, kept + added))
    return found


cdef int32_t find_stretched(const Table* table, const Word* word) noexcept nogil:
    """The commonest word that `word` stretches, as "goooood" does "good"."""
    cdef uint8_t short[LONGEST_WORD + 1]
    cdef int32_t found, best = MISSING
    cdef int doubles, runs = 3, at, end, size, kept
    for doubles in range(8):  # a bit for each long run, which was one letter or two
        if doubles >> runs:
            break
        at = size = runs = 0
        while at < word.size:
            end = at + 1
            while end < word.size and word.folded[end] == word.folded[at]:
                end += 1
            kept = end - at
            if kept > 2:
                kept = 1 + (doubles >> runs & 1)
                runs += 1
            memset(short + size, word.folded[at], kept)
            size += kept
            at = end
        if not runs:
            break
        found = find(table, word_key(short, size))
        if found and (not best or found < best):  # entries are in order of frequency
            best = found
    return best


cdef int split_hashtag(const Table* table, const Word* word, uint8_t* ends) noexcept nogil:
    """Split `word` into the likeliest common words. ends[i] is where the word from i ends."""
    cdef float cost[LONGEST_WORD + 1]
    cdef float total
    cdef int start, end
    cdef int32_t found
    cost[word.size] = 0
    for start in range(word.size - 1, -1, -1):
        cost[start] = INFINITY
        for end in range(start + 1, min(word.size, start + 16) + 1):
            if cost[end] == INFINITY:
                continue
            found = find(table, word_key(word.folded + start, end - start))
            if table.entries[found].traits & LISTED:
                total = cost[end] + logf(found + 50)  # Zipf's law
                if total < cost[start]:
                    cost[start], ends[start] = total, end
    return cost[0] < INFINITY
