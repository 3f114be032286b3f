# From UTF-8 bytes to one sentence of tokens at a time, in bounded memory.

cdef enum:
    MOST_TOKENS = 256  # a longer sentence is read in parts
    SPARE_TOKENS = 2 * LONGEST_WORD + 4  # what one hashtag can add, and an end marker
    STRETCHED = 1  # marks of a token
    POSSESSOR = 2
    EXCLAIMED = 1  # marks of a sentence
    ASKED = 2

cdef struct Token:
    const Entry* entry
    int32_t start, end  # bytes

cdef struct Sentence:
    const uint8_t* text  # at least 8 bytes can be read
    int32_t size, count
    uint32_t traits  # of any of its tokens
    int ending
    Token tokens[MOST_TOKENS + SPARE_TOKENS]
    uint8_t marks[MOST_TOKENS + SPARE_TOKENS]
    uint8_t short_text[8]


cdef inline void open_text(Sentence* s, const uint8_t* text, int32_t size) noexcept nogil:
    s.text, s.size = text, size
    if size < 8:
        memset(s.short_text, 0, 8)
        if size:
            memcpy(s.short_text, text, size)
        s.text = s.short_text


cdef inline void push(Sentence* s, const Entry* entry, int32_t start, int32_t end) noexcept nogil:
    s.tokens[s.count] = Token(entry, start, end)
    s.marks[s.count] = 0
    s.traits |= entry.traits
    s.count += 1


cdef void push_word(
    const Table* table, Sentence* s, int32_t index, int32_t start, int32_t end
) noexcept nogil:
    cdef const Entry* entry = table.entries + index
    if entry.traits & CONTRACTION:
        push(s, table.entries + entry.source, start, end)
        entry = table.entries + entry.other
    push(s, entry, start, end)


cdef inline int32_t next_space(const Sentence* s, int32_t at) noexcept nogil:
    while at < s.size and s.text[at] > 32:
        at += 1
    return at


cdef bint is_address(const Table* table, const Sentence* s, const Word* word) noexcept nogil:
    """Whether `word` is, or is near, the start of a URL, a host name or an e-mail address."""
    cdef const uint8_t* rest
    cdef Word part
    cdef int32_t at
    for at in range(word.end, min(word.end + LONGEST_WORD, s.size - 2)):
        rest = s.text + at
        if rest[0] == c"." and is_letter(rest[1]):
            read_word(s.text, at + 1, min(s.size, at + 8), &part)
            if (table.entries[find(table, word_key(part.folded, part.size))].traits & DOMAIN
                    or word.size == 3 and memcmp(word.folded, b"www", 3) == 0):
                return True
        elif not (is_letter(rest[0]) or is_digit(rest[0]) or rest[0] in b"_-+"):
            return memcmp(rest, b"://", 3) == 0 or rest[0] == c"@" and is_letter(rest[1])
    return False


cdef int32_t read_any_word(Table* table, Sentence* s, int32_t at, bint learn) noexcept nogil:
    """Read the word at `at`, whatever is in it. With `learn`, a new word enters the table."""
    cdef Word word
    cdef uint8_t ends[LONGEST_WORD + 1]
    cdef int32_t found = MISSING
    cdef int marks = 0, part = 0
    read_word(s.text, at, s.size, &word)
    if not learn and is_address(table, s, &word):
        while s.count and s.tokens[s.count - 1].end + 1 == at and s.text[at - 1] == c"-":
            s.count -= 1
            at = s.tokens[s.count].start
        return next_space(s, word.end)
    if word.size <= LONGEST_WORD:
        found = find(table, word_key(word.folded, word.size))
    if not found and 2 < word.size <= LONGEST_WORD:
        if memcmp(word.folded + word.size - 2, b"'s", 2) == 0:
            word.size -= 2
            marks = POSSESSOR
            found = find(table, word_key(word.folded, word.size))
    if found or word.size > LONGEST_WORD:
        pass
    elif learn:
        found = insert(table, word_key(word.folded, word.size))
        if word.numeric and not memchr(word.folded, c"/", word.size):  # "9/10" has an opinion
            table.entries[found].tag, table.entries[found].traits = NUMBER, GAP
    elif word.numeric:
        found = table.number
    elif word.folded[0] < 0x80:  # words in other scripts have no English forms
        found = find_stretched(table, &word)
        if found:
            marks |= STRETCHED
        elif (at and s.text[at - 1] == c"#" and word.end - at == word.size
              and split_hashtag(table, &word, ends)):
            while part < word.size:
                found = find(table, word_key(word.folded + part, ends[part] - part))
                push_word(table, s, found, at + part, at + ends[part])
                part = ends[part]
            return word.end
        else:
            found = find_inflected(table, word.folded, word.size)
    push_word(table, s, found, at, word.end)
    s.marks[s.count - 1] = marks
    return word.end


cdef int32_t read_picture(Table* table, Sentence* s, int32_t at, bint learn) noexcept nogil:
    """Read an emoji and all that is joined to it. An unknown sequence means its first emoji."""
    cdef Glyph glyph = glyph_at(s.text, at, s.size)
    cdef uint64_t key = word_key(s.text + at, glyph.size)
    cdef int32_t end = at, first = find(table, key), found
    cdef bint joined = True
    while glyph.kind == SILENT or glyph.kind == PICTURE and joined:
        if glyph.kind == PICTURE and end > at:
            key = extend_key(key, word_key(s.text + end, glyph.size))
        joined = glyph.size == 3 and memcmp(s.text + end, b"\xe2\x80\x8d", 3) == 0
        end += glyph.size
        glyph = glyph_at(s.text, end, s.size)
    found = find(table, key) or first
    if learn:
        found = insert(table, key)
        table.entries[found].tag = SYMBOL
    if found:
        push(s, table.entries + found, at, end)
    return end


cdef int32_t read_emoticon(const Table* table, Sentence* s, int32_t at) noexcept nogil:
    """Read the longest emoticon at `at`, if there is one, and return where it ends."""
    cdef uint8_t face[7]
    cdef int size = 0
    cdef int32_t end, found
    cdef uint8_t before = s.text[at - 1] if at else 32
    memset(face, 0, sizeof(face))
    while size < 7 and at + size < s.size and 32 < s.text[at + size] < 128:
        face[size] = glyph_at(s.text, at + size, s.size).plain
        size += 1
    if is_digit(before) or before > 32 and (face[0] in b"()[]" or memcmp(face, b":3", 2) == 0):
        return at
    while size > 1:
        found, end = find(table, word_key(face, size)), at + size
        if table.entries[found].tag == SYMBOL:
            while end < s.size and s.text[end] == s.text[end - 1]:
                end += 1
            if end - at > size or glyph_at(s.text, end, s.size).kind not in (LETTER, DIGIT):
                push(s, table.entries + found, at, end)
                return end
        size -= 1
    return at


cdef bint is_wrapped(const Sentence* s, int32_t line) noexcept nogil:
    """Whether a line goes on with the sentence: in lower case, after a long or unfinished one."""
    if line == s.size or not c"a" <= s.text[line] <= c"z":
        return False
    cdef const Entry* last = (&s.tokens[0] + s.count - 1).entry
    return s.count >= 8 or ADVERB < last.tag < INTERJECTION or last.role in (NEGATOR, DEGREE)


cdef int32_t read_mark(const Table* table, Sentence* s, int32_t at, Glyph glyph) noexcept nogil:
    """Read punctuation. At the end of a sentence, return the position after it, negated."""
    cdef int32_t end = at + glyph.size, found
    cdef uint8_t mark = glyph.plain
    if mark == c"@" and glyph_at(s.text, end, s.size).kind in (LETTER, DIGIT):
        while glyph.kind in (LETTER, DIGIT) or glyph.plain in b"@_":
            at += glyph.size
            glyph = glyph_at(s.text, at, s.size)
        return at
    if mark == c"." and s.count and s.tokens[s.count - 1].entry.traits & ABBREVIATION:
        return end
    if mark in b".!?":
        while glyph.plain in b".!?":
            s.ending |= EXCLAIMED * (glyph.plain == c"!") | ASKED * (glyph.plain == c"?")
            at += glyph.size
            glyph = glyph_at(s.text, at, s.size)
        return -at
    if mark == c"-" and at and s.text[at - 1] > 32 and s.text[at - 1] != c"-":
        return end  # a hyphen, not a dash
    if mark == c"\n":
        return end if s.count == 0 or is_wrapped(s, end) else -end
    if mark == c")" and s.count == 1 and s.tokens[0].end == at and at - s.tokens[0].start < 3:
        s.count = 0  # "b)" numbers an item
    found = find(table, mark)
    if found and s.count:  # and a dash or a bullet may open one
        push(s, table.entries + found, at, end)
    return end


cdef int32_t read_other(Table* table, Sentence* s, int32_t at, bint learn) noexcept nogil:
    cdef Glyph glyph = glyph_at(s.text, at, s.size)
    cdef int32_t end
    if glyph.kind == LETTER or glyph.kind == DIGIT:
        return read_any_word(table, s, at, learn)
    if glyph.kind == PICTURE:
        return read_picture(table, s, at, learn)
    if glyph.kind != MARK:
        return at + glyph.size
    if glyph.size == 1 and table.emoticon[glyph.plain] and at + 1 < s.size and s.text[at + 1] > 32:
        end = read_emoticon(table, s, at)
        if end > at:
            return end
    return read_mark(table, s, at, glyph)


cdef inline uint64_t chunk_at(const Sentence* s, int32_t at) noexcept nogil:
    """The 8 bytes from `at`, which is inside the text, with zeros past its end."""
    cdef int32_t start = min(at, max(s.size - 8, 0))
    return load(s.text + start) >> 8 * (at - start)


cdef inline uint64_t letter_mask(uint64_t chunk) noexcept nogil:
    """Bytes of ones over the ASCII letters that `chunk` starts with."""
    cdef uint64_t low = (chunk | 0x2020202020202020ULL) & 0x7F7F7F7F7F7F7F7FULL
    # A byte's top bit: it is below "a", above "z", or not ASCII.
    cdef uint64_t others = (
        ~(low + 0x1F1F1F1F1F1F1F1FULL) | (low + 0x0505050505050505ULL) | chunk
    ) & 0x8080808080808080ULL
    return ((others & (0 - others)) >> 7) - 1


cdef inline int mask_size(uint64_t mask) noexcept nogil:
    return <int>((mask & 0x0101010101010101ULL) * 0x0101010101010101ULL >> 56)


cdef inline int32_t read_sentence(Table* table, Sentence* s, int32_t at, bint learn) noexcept nogil:
    """Fill `s` with the tokens from `at` to the end of the sentence, and return where that is."""
    cdef uint64_t chunk, mask, key
    cdef int32_t end
    cdef uint8_t after
    cdef const Entry* entry
    s.count = s.traits = s.ending = 0
    while at < s.size and s.count < MOST_TOKENS:
        # Most words are known, under 16 ASCII letters, and followed by a space, a hyphen, or
        # a comma or stop and a space. They are folded and hashed eight bytes at a time.
        chunk = chunk_at(s, at)
        mask = letter_mask(chunk)
        if mask:
            key, end = (chunk | 0x2020202020202020ULL) & mask, at + mask_size(mask)
            if end - at == 8:
                chunk = chunk_at(s, end) if end < s.size else 0
                mask = letter_mask(chunk)
                key = extend_key(key, (chunk | 0x2020202020202020ULL) & mask)
                end += mask_size(mask)
            after = s.text[end] if end < s.size else 32
            entry = table.entries + find(table, key)
            if entry != table.entries and not entry.traits & CONTRACTION:
                if after == 32 or after == c"-" and end + 1 < s.size and is_letter(s.text[end + 1]):
                    push(s, entry, at, end)
                    at = end + 1
                    continue
                if after in b".,!" and (end + 1 == s.size or s.text[end + 1] == 32):
                    push(s, entry, at, end)
                    at = read_mark(table, s, end, Glyph(MARK, 1, after))
                    if at < 0:
                        break
                    at += 1
                    continue
        elif <uint8_t>chunk == 32:
            at += 1
            continue
        at = read_other(table, s, at, learn)
        if at < 0:
            break
    s.tokens[s.count] = Token(table.entries + table.stop, s.size, s.size)
    return at if at >= 0 else -at
