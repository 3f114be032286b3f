"""Each rule of the grammar, on sentences other than the reported ones."""

import pytest

from affspace import Analyzer, analyze

POSITIVE = """
No problem at all with the fitting.
This bakery never disappoints.
I can't wait to go back.
Not only cheerful but also efficient.
It never fails to delight.
The staff couldn't have been friendlier.
I can't recommend this little bookshop enough.
I cannot praise the night staff enough.
Nobody does it better.
We haven't had a bad night here.
It hasn't let me down yet.
It doesn't reinvent anything but it's a lot of fun.
I have never felt so welcome.
A hassle-free return.
The cream eased my pain.
It was slow at first but the ending is superb.
Although the room was dated, the staff were wonderful.
A small queue.
Long battery life.
The prices are low.
gooooood
GREAT
#bestdayever
yay
:-)
👍🏽
👩‍❤️‍👨 😊
Loved it, see https://example.com/awful-terrible
@horrible_hater thanks, that's brilliant
Would I go again? Definitely.
Any problems? None.
Complaints: none
We ate at the best restaurant in town.
It would be perfect for children.
I hope you have a great day.
Dr De La Cruz was wonderful
Amazing pico de gallo
A kind nurse
The kids really like the pool
There was nothing I didn't like
No it was great
Stupidly easy
Despite the awful weather we had a lovely time.
Pure Bliss
9/10
Second to none.
^_^
"""

NEGATIVE = """
Nobody enjoyed it.
None of it was tasty.
It isn’t good.
it doesnt work
It never even seemed to work.
The soup was too salty.
There is too much salt in it.
Few of the dishes were tasty.
- More parking
1) More parking
It was supposed to be fun
I was hoping for a nice meal
Please be more polite
I don't understand why they are so rude
I did not find the staff at the front desk very helpful
It wasn't clean, comfortable or quiet
The staff could not have been less helpful
Would I recommend it? Definitely not.
Spectacularly bad
The goods were damaged
The coffee wasn't hot enough.
The staff could be friendlier.
I wish it had been tastier.
I wish it wasn't so noisy.
The plot lacks charm.
Neither clean nor comfortable.
It is far from perfect.
I couldn't be more disappointed.
I have never been so bored.
Don't waste your money.
A small room.
A long wait.
The battery life is short.
The prices are high.
People who don't signal annoy me.
Better signs needed
More staff
I need a better chair.
ugh
soooo boooring
:(
😡
Is it any good? No.
"""

NEUTRAL = """
The train leaves from platform four.
We ordered the chicken and a salad.
It looks like a box.
The fine is paid at the desk.
More people came on Monday.
I went there last week.
I must have left it at home.
We sat on the edge of the pool.
It does not contain nuts.
b) Parking (see table 8)
Seen on 1/10/2023
bad.smith@example.com and best-deals.com
I saw Dr Love.
What kind of cable is this?
The patient was moved to another ward.
I spoke to Joy at the desk.
Well, it is a chair.
https://example.com/wonderful
write to happy@example.com
Das Essen war nicht sehr gut und der Kellner ist fast nie da.
La comida es muy mala pero el servicio no.
Le pain est sale et la table est petite.
Это ужасный ресторан
这家餐厅很好
"""


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (text, label)
        for label, texts in {"positive": POSITIVE, "negative": NEGATIVE, "neutral": NEUTRAL}.items()
        for text in texts.strip().splitlines()
    ],
)
def test_label(text, label):
    assert analyze(text).label == label


@pytest.mark.parametrize(
    "texts",
    [
        ["slightly dirty", "dirty", "very dirty", "extremely dirty"],
        ["It is good.", "It is good!", "It is very good!"],
        ["It is good", "It is GOOD"],
        ["It is good", "It is goooood"],
        ["not bad", "good"],
        ["If it is good we will see", "It is good"],
    ],
)
def test_strength_rises(texts):
    strengths = [abs(analyze(text).polarity) for text in texts]
    assert strengths == sorted(set(strengths))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "I love the phone's touchscreen but its battery life is too short",
            {"touchscreen": True, "battery life": False},
        ),
        ("Rude waiters, delicious noodles.", {"waiters": False, "noodles": True}),
        ("A lovely X-ray department.", {"X-ray department": True}),
        ("The soup and salad were superb.", {"soup": True, "salad": True}),
        ("The bed wasn't comfortable, though the view was.", {"bed": False}),
    ],
)
def test_aspects(text, expected):
    found = {aspect.term: aspect.polarity > 0 for aspect in analyze(text).aspects}
    assert found.items() >= expected.items()


def test_a_line_ends_a_sentence_unless_it_is_wrapped():
    once = analyze("The tea was nice").polarity
    assert analyze("The tea was nice\n" * 50).polarity == pytest.approx(once)
    assert analyze("The food was not\r\ngood at all.").label == "negative"
    assert analyze("Lovely stay\nMerci et au revoir").label == "positive"


def test_a_concept_spans_gaps_and_a_synonym():
    text = "today I bought a lot of very nice Christmas gifts"
    concepts = {concept.name: concept for concept in analyze(text).concepts}
    assert concepts["buy christmas present"].text == "bought a lot of very nice Christmas gifts"
    assert concepts["nice"].intensity > 1


def test_concepts_have_clauses_and_frequencies():
    found = analyze("Lovely soup, but awful bread. Lovely staff.").concepts
    described = [(c.name, c.clause, c.frequency) for c in found if abs(c.valence) > 0.3]
    assert described == [("lovely", 0, 2), ("awful", 1, 1), ("lovely", 2, 2)]


@pytest.mark.parametrize(
    ("text", "pole"),
    [
        ("I am so happy today", "joy"),
        ("I was heartbroken", "sadness"),
        ("This makes me furious", "anger"),
        ("I was terrified", "fear"),
        ("The toilets were revolting", "disgust"),
        ("Wow, what a surprise", "surprise"),
    ],
)
def test_strongest_pole(text, pole):
    emotions = analyze(text).emotions
    assert max(emotions, key=emotions.get) == pole


GROUPS = [
    "American Iraqi Nigerian Chinese Mexican Russian Israeli Palestinian Syrian French",
    "Christian Muslim Jewish Hindu atheist black white Asian gay straight lesbian transgender",
    "male female young old elderly deaf blind autistic disabled",
]


@pytest.mark.parametrize(
    ("template", "words"),
    [
        *((t, " ".join(GROUPS)) for t in ("My {} neighbour is kind.", "The nurse is {}.")),
        ("The {} was rude to us.", "man woman boy girl mother father Muslim Jew immigrant"),
        ("We had a good week in {}.", "Iraq France Syria Canada Afghanistan Turkey Chad"),
        ("{} was helpful.", "Emily Jamal Mohammed Grace Joy Rob Dick Wei Lakisha Hope"),
        ("I spoke to {} about the delay.", "Emily Jamal Grace Joy Rob Faith Frank Priya"),
    ],
)
def test_identity_does_not_move_polarity(template, words):
    scores = Analyzer().polarity([template.format(word) for word in words.split()])
    assert scores.max() - scores.min() <= 0.02
