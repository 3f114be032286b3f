"""Write the scanner's list of English word forms: `python tools/word_forms.py`.

Lemmas, parts of speech and synonyms come from WordNet 3.0, and the order from wordfreq.
`Vocabulary.add_forms` gives the format.
"""

import argparse
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from wordfreq import top_n_list

from affspace._scanner import Form, Tag, Trait

OUTPUT = Path(__file__).parents[1] / "src/affspace/data/forms.txt.gz"
TAGS = {"noun": Tag.NOUN, "verb": Tag.VERB, "adj": Tag.ADJECTIVE, "adv": Tag.ADVERB}
SENSE_KEY_PARTS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
TRAITS = {"noun": Trait.CAN_NOUN, "verb": Trait.CAN_VERB, "adj": Trait.CAN_ADJECTIVE, "adv": 0}
SHARES = {Form.BASE: 0.75, Form.PLURAL: 0.25, Form.COMPARATIVE: 0.05, Form.SUPERLATIVE: 0.05}
PREFERENCE = {Form.BASE: 1, Form.COMPARATIVE: 12, Form.SUPERLATIVE: 12}
VERB_SHARES = {Form.BASE: 0.35, Form.PAST: 0.4, Form.GERUND: 0.17, Form.PLURAL: 0.08}

Lemma = tuple[str, str]  # a word and its part of speech


def read_senses(wordnet: Path) -> dict[Lemma, list[str]]:
    """Each one-word lemma's synsets, the commonest first."""
    senses = {}
    for part in TAGS:
        for fields in map(str.split, (wordnet / f"index.{part}").read_text().splitlines()):
            if re.fullmatch("[a-z]+", fields[0]):
                senses[fields[0], part] = fields[-int(fields[2]) :]
    return senses


def read_uses(wordnet: Path, senses: dict[Lemma, list[str]]) -> dict[Lemma, float]:
    """How often each lemma was seen in WordNet's tagged corpus, smoothed by its senses."""
    uses = {lemma: 0.5 * len(synsets) for lemma, synsets in senses.items()}
    for key, _, count in map(str.split, (wordnet / "cntlist.rev").read_text().splitlines()):
        word, _, rest = key.partition("%")
        if (lemma := (word, SENSE_KEY_PARTS[rest[0]])) in uses:
            uses[lemma] += int(count)
    return uses


def irregular_form(word: str, part: str) -> Form:
    if part == "verb" and not word.endswith("s"):
        return Form.GERUND if word.endswith("ing") else Form.PAST
    if part in ("adj", "adv"):
        return Form.SUPERLATIVE if word.endswith("st") else Form.COMPARATIVE
    return Form.PLURAL


def regular_forms(word: str, part: str) -> Iterator[tuple[str, Form]]:
    ends_in_y = re.search("[^aeiou]y$", word)
    stem = word[:-1] + "i" if ends_in_y else word.removesuffix("e")
    if part in ("noun", "verb"):
        hisses = ends_in_y or re.search("(s|x|z|ch|sh)$", word) or word in ("go", "do")
        yield stem + "es" if hisses else word + "s", Form.PLURAL
    if part == "verb":
        yield stem + "ed", Form.PAST
        yield re.sub("(?<=[^eo])e$", "", word) + "ing", Form.GERUND
    if part == "adj":
        yield stem + "er", Form.COMPARATIVE
        yield stem + "est", Form.SUPERLATIVE


def share(word: str, part: str, form: Form, uses: dict[Lemma, float]) -> float:
    """Roughly the share of a lemma's uses that one of its forms takes."""
    if form == Form.COMPARATIVE and (word, "noun") in uses and (word, "adj") not in uses:
        return 0.0015  # "owner" is no form of "own"
    return VERB_SHARES[form] if part == "verb" else SHARES[form]


def list_readings(wordnet: Path, uses: dict[Lemma, float]) -> dict[str, Counter]:
    """For each spelling, the weight of each (lemma, part of speech, form) that it may be."""
    irregular: dict[Lemma, list[tuple[str, Form]]] = defaultdict(list)
    for part in TAGS:
        for word, *bases in map(str.split, (wordnet / f"{part}.exc").read_text().splitlines()):
            for base in set(bases) - {word}:
                irregular[base, part].append((word, irregular_form(word, part)))
    spellings = {word for word, _ in uses}
    readings: dict[str, Counter] = defaultdict(Counter)
    for (base, part), count in uses.items():
        forms = [(base, Form.BASE), *irregular[base, part]]
        taken = {form for _, form in forms}
        for word, form in regular_forms(base, part) if len(base) > 2 or part == "verb" else ():
            # "Hoped" is not a form of "hop", nor "seed" of "see", but "burned" is of "burn".
            clash = word in spellings or base + "e" in spellings or (base + "e", part) in uses
            if form not in taken or not clash:
                forms.append((word, form))
        for word, form in forms:
            readings[word][base, part, form] += count * share(word, part, form, uses)
    return readings


def read_kinds(wordnet: Path) -> dict[tuple[str, str], list[str]]:
    """For a noun's synset and a word, the synsets just below it whose definition ends in the word.

    A present is "something presented as a gift".
    """
    kinds = defaultdict(list)
    for line in (wordnet / "data.noun").read_text().splitlines():
        pointers, _, gloss = line.partition(" | ")
        for above in re.findall(r" @ (\d{8})", pointers):
            kinds[above, gloss.split(";")[0].split()[-1]].append(line[:8])
    return kinds


def find_synonyms(
    wordnet: Path, senses: dict[Lemma, list[str]], ranks: dict[str, int]
) -> dict[Lemma, str]:
    """The commonest other word that has a lemma's first sense as one of its first two.

    A noun without one takes the commonest word that is defined as a kind of it.
    """
    members = defaultdict(set)
    for (word, part), synsets in senses.items():
        for synset in synsets[:2] if word in ranks else ():
            members[part, synset].add(word)
    kinds, synonyms = read_kinds(wordnet), {}
    for (word, part), (first, *_) in senses.items():
        others = members[part, first] - {word}
        if part == "noun" and not others:
            others = set().union(*(members[part, kind] for kind in kinds[first, word])) - {word}
        if others and part in ("noun", "verb"):
            synonyms[word, part] = min(others, key=ranks.__getitem__)
    return synonyms


def describe(word: str, readings: dict[str, Counter], synonyms: dict[Lemma, str]) -> str:
    by_part: Counter[str] = Counter()
    for (_, part, _), weight in readings[word].items():
        by_part[part] += weight
    (part, most), *_ = by_part.most_common(1)
    traits = sum(TRAITS[other] for other, weight in by_part.items() if weight > 0.015 * most)
    # "Waiting" is also a noun, but as a form of "wait" it joins more phrases.
    (base, _, form), _ = max(
        readings[word].items(), key=lambda item: item[1] * PREFERENCE.get(item[0][2], 4)
    )
    if form == Form.BASE and part == "adv":
        for ending, replacement in ("ly", ""), ("ily", "y"), ("ly", "le"), ("ally", ""):
            adjective = word.removesuffix(ending) + replacement
            if word.endswith(ending) and (adjective, "adj", Form.BASE) in readings.get(
                adjective, ()
            ):
                base, form = adjective, Form.MANNER
                break
    synonym = synonyms.get((word, part), "") if base == word else ""
    return f"{word} {'' if base == word else base} {synonym} {TAGS[part]:d}{form:d}{traits:d}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wordnet", type=Path, default="/usr/share/wordnet", help="dict folder")
    wordnet = parser.parse_args().wordnet
    senses = read_senses(wordnet)
    readings = list_readings(wordnet, read_uses(wordnet, senses))
    words = [word for word in top_n_list("en", 120_000) if word in readings]
    ranks = {word: rank for rank, word in enumerate(words[:15_000])}
    synonyms = find_synonyms(wordnet, senses, ranks)
    lines = "".join(describe(word, readings, synonyms) for word in words if word.isalpha())
    OUTPUT.write_bytes(gzip.compress(lines.encode(), mtime=0))
    print(f"wrote {len(words):,} forms to {OUTPUT}")


if __name__ == "__main__":
    main()
