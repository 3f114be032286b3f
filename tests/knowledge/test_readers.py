import gzip
import io
import tracemalloc
import zipfile

import pytest

from affspace import AffectNet
from affspace.knowledge import edgelist

FACTS = {("dog", "IsA", "pet"): 1.5, ("birthday party", "Causes", "joy"): 1.0}


@pytest.mark.parametrize(
    "content",
    [
        "dog,IsA,pet,1.5\nbirthday party,Causes,joy\n",
        "IsA\tDog\tpet\t1.5\nCauses\tBirthday_Party\tjoy\t1\n",
        "dog|pet|is a|1.5\nbirthday party|joy|CAUSES|1\n",
        "\ufeffSubject;Rel;Object;Score\r\ndog;is_a;pet;1,5\r\nbirthday party;causes;joy;\r\n",
        "A, b\n\nid,weight,to,from,rel,note\n1,1.5,pet,dog,IsA,x\n2,1,joy,birthday party,Causes",
        "thing,relation,other,w\ndog,IsA,pet,1.5\nbirthday party,Causes,joy,1\n",
        "dog IsA pet 1.5\nbirthday_party Causes joy\n",
        "dog,IsA,pet,1\nDOG,isa,pet,0.5\nbirthday party,Causes,joy,1\ncat,IsA,car,0\n",
        "h,r,t,weight\ndog,IsA,pet,1.5\nbirthday party,Causes,joy,1\n",
        "0,1,2,3\ndog,IsA,pet,1.5\nbirthday party,Causes,joy,1\n",
        "/r/IsA\t/c/en/dog/n\t/c/en/pet\t1.5\n/r/Synonym\t/c/fr/chien\t/c/en/dog\t1\n"
        "/r/Causes\t/c/en/birthday_party\t/c/en/joy/n/wn/feeling\t1\n",
        gzip.compress(b"Facts\ndog,/r/IsA,pet,1.5\nbirthday party,/r/Causes,joy,1\n"),
    ],
)
def test_edge_lists_as_people_save_them(write, assertions, content):
    assert assertions(AffectNet.read(write(content))) == FACTS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("dog,pet\n", {("dog", "RelatedTo", "pet"): 1}),
        ("source,target,weight\ndog,pet,2\n", {("dog", "RelatedTo", "pet"): 2}),
        ("dog,pet,2\n", {("dog", "RelatedTo", "pet"): 2}),
        ("start,Antonym,end\n", {("start", "Antonym", "end"): 1}),
        (
            "up,down\nleft,right\n",
            {("up", "RelatedTo", "down"): 1, ("left", "RelatedTo", "right"): 1},
        ),
        ("Pairs\nleft,right\nup,down\n", {("up", "RelatedTo", "down"): 1}),
        ("dog,IsA,cat,-2\n", {("dog", "NotIsA", "cat"): 2}),
        ("dog,cafe\u0301,cat\n", {("dog", "Café", "cat"): 1}),
        ("Thing A,Link,Thing B\ndog,IsA,pet\n", {("dog", "IsA", "pet"): 1}),
        ("a,link,b\nc,link,d\n", {("a", "Link", "b"): 1, ("c", "Link", "d"): 1}),
        ("dog,barks at,cat\n", {("dog", "BarksAt", "cat"): 1}),
    ],
)
def test_other_shapes_of_edge_list(write, assertions, content, expected):
    assert assertions(AffectNet.read(write(content))) == expected


def test_unknown_relations_are_the_column_with_few_values(write):
    net = AffectNet.read(write("".join(f"treats,drug{i},ill{i}\n" for i in range(60))))
    assert net.edges.relations == ["Treats"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "line 1: the file is empty"),
        ("head,relation,tail\n", "line 1: there is a header but no assertion"),
        ("dog,IsA,pet\ncat,IsA\n", "line 2: expected 3 cells, found 2"),
        ("dog,IsA,pet\n,IsA,pet\n", "line 2: the head, the relation or the tail is empty"),
        ("dog,IsA,pet,1\ncat,IsA,pet,high\n", "line 2: expected a finite number, found 'high'"),
        ("dog,IsA,pet,1e30\n", "line 1: a weight must be between"),
        ("dog,IsA,pet,0\n", "no assertion has a nonzero weight"),
        ("this is only prose\n", "line 1: expected a head, a relation and a tail"),
        ("good,0.5\nbad,-1\n", "line 1: column 2 holds only numbers"),
        ("dog,likes,a\ndog,eats,b\ndog,sees,c\n", "line 1: cannot tell which column"),
    ],
)
def test_bad_edge_lists_name_the_file_line_and_cause(write, content, message):
    with pytest.raises(ValueError, match=rf"data\.csv(, |: ){message}"):
        AffectNet.read(write(content))


@pytest.mark.parametrize(
    "odd_row",
    [
        "",
        "x,IsA,y",
        ' X_1 ,is a,"y, ""z""",',
        'x,IsA, "y",-2',
        'x,IsA,"y\nz",1',
        "# a, comment, with, commas",
        ",,,",
        "head,relation,tail,weight",
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_long_edge_list_reads_as_a_short_one_does(write, assertions, monkeypatch, odd_row, pack):
    rows = [f"a{i % 7},Causes,b{i % 5},{i / 4}" for i in range(40)]
    text = "\r\n".join(
        ["\ufeffFacts", "", "head,relation,tail,weight", *rows, odd_row, "c,IsA,d,1"]
    )
    path = write(pack(text.encode()))
    expected = assertions(AffectNet.read(path))
    monkeypatch.setattr(edgelist, "_SAMPLE_ROWS", 30)
    if not odd_row:
        monkeypatch.delattr(edgelist, "collect")  # a regular file is read by columns
    assert assertions(AffectNet.read(path)) == expected


@pytest.mark.parametrize(
    "row", [b"a,IsA,_,1", b"a,IsA,b,x", b'a,IsA,b,"1', b"\xe9,IsA,b,1", b"a,b"]
)
def test_a_fault_deep_in_a_long_edge_list_names_its_line(write, row):
    with pytest.raises(ValueError, match="line 6001: "):
        AffectNet.read(write(b"dog,IsA,pet,1\n" * 6000 + row + b"\ncat,IsA,pet,1"))


def dump_line(relation, start, end, details='{"dataset": "/d/x", "weight": 2.0}'):
    return f"/a/[/r/{relation}/,{start}/,{end}/]\t/r/{relation}\t{start}\t{end}\t{details}\n"


def test_the_dump_keeps_english_terms_without_their_senses(write, assertions):
    dump = (
        dump_line("IsA", "/c/en/guide_dog/n/wn/animal", "/c/en/dog/n")
        + dump_line("Synonym", "/c/fr/chien", "/c/en/dog")
        + dump_line("Synonym", "/c/enm/dogge", "/c/en/dog")
        + dump_line("ExternalURL", "/c/en/dog", "http://example.org/dog")
        + dump_line("Antonym", "/c/en/hot", "/c/en/cold", '{"weight": 0.5, "dataset": "/d/x"}')
    )
    net = AffectNet.read(write(gzip.compress(dump.encode())))
    assert assertions(net) == {("guide dog", "IsA", "dog"): 2, ("hot", "Antonym", "cold"): 0.5}


def test_other_languages_in_the_dump_take_no_memory(write):
    foreign = "".join(dump_line("IsA", f"/c/fr/a{i}", "/c/fr/b") for i in range(200_000))
    path = write(foreign + dump_line("IsA", "/c/en/dog", "/c/en/pet"))
    tracemalloc.start()
    AffectNet.read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(foreign) / 2


@pytest.mark.parametrize("line", ["/a/[cut short\n", dump_line("IsA", "/c/en/a", "/c/en/b", "{")])
def test_a_damaged_dump_names_the_line(write, line):
    with pytest.raises(ValueError, match="line 20001: "):
        AffectNet.read(write(dump_line("IsA", "/c/en/dog", "/c/en/pet") * 20_000 + line))


def owl(doctype="", text="wrong food"):
    return f"""<?xml version="1.0"?>{doctype}
<rdf:RDF xmlns="urn:o#" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
  xmlns:owl="http://www.w3.org/2002/07/owl#">
  <owl:NamedIndividual rdf:about="urn:o#disgust"/>
  <owl:NamedIndividual rdf:about="urn:o#wrong_food">
    <text>{text}</text>
    <primitiveURI rdf:resource="urn:o#disgust"/>
    <semantics rdf:resource="urn:o#get_sick"/>
  </owl:NamedIndividual>
</rdf:RDF>"""


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [owl(), zipped(**{"__MACOSX/o/._o.owl": "litter", "o/o.owl": owl(), "o/credit.txt": ""})],
    ids=["plain", "zipped"],
)
def test_ontosenticnet(write, assertions, content):
    assert assertions(AffectNet.read(write(content))) == {
        ("wrong food", "Arises", "disgust"): 1,
        ("wrong food", "RelatedTo", "get sick"): 1,
    }


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE r [<!ENTITY a "ha"><!ENTITY e "&a;&a;&a;">]>',
        '<!DOCTYPE r [<!ENTITY e SYSTEM "{uri}">]>',
        '<!DOCTYPE r [<!ENTITY % p SYSTEM "{uri}">%p;]>',
        '<!DOCTYPE r SYSTEM "{uri}">',
    ],
)
def test_entities_are_refused(write, doctype):
    uri = write("other words", "other.txt").as_uri()
    with pytest.raises(ValueError, match="line 1: XML entities and DTDs are refused"):
        AffectNet.read(write(owl(doctype.format(uri=uri), "&e;")))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (owl()[:-20], "line 9: not valid XML"),
        ('<?xml version="1.0"?><a/>', "found no OntoSenticNet entry"),
        ('<?xml version="1.0"?>' + "<a>" * 200, "nest more than"),
        (zipped(**{"sheet.xml": "<a/>"}), "expected one .owl file in the archive, found 0"),
        (zipped(**{"o.owl": owl()})[:-30], "cannot read the zip archive"),
    ],
    ids=["cut", "foreign", "deep", "no-owl", "cut-zip"],
)
def test_bad_ontologies(write, content, message):
    with pytest.raises(ValueError, match=message):
        AffectNet.read(write(content))


@pytest.fixture
def wordnet(tmp_path, write):
    files = {
        "data.noun": "  1 licence\n"
        "00000001 05 n 01 dog 0 001 @ 00000003 n 0000 | barks\n"
        "00000002 18 n 02 dog 1 Cad 0 000 | a scoundrel\n"
        "00000003 05 n 01 domestic_animal 0 001 ~ 00000001 n 0000 | lives with us\n",
        "index.noun": "cad n 1 0 1 0 00000002\n"
        "dog n 2 1 @ 2 1 00000001 00000002\n"
        "domestic_animal n 1 1 ~ 1 0 00000003\n",
        "data.adj": "00000001 00 a 02 good(a) 0 fine 0 001 ! 00000002 a 0101 | x\n"
        "00000002 00 a 01 bad 0 001 ! 00000001 a 0101 | y\n",
        "index.adj": "bad a 1 0 1 0 00000002\nfine a 1 0 1 0 00000001\ngood a 1 0 1 0 00000001\n",
        "cntlist.rev": "dog%1:05:00:: 1 48\n",
    }
    for name in ("data.verb", "data.adv", "index.verb", "index.adv", *files):
        write(files.get(name, ""), name)
    return tmp_path


def test_wordnet_weighs_each_sense_by_how_common_it_is(wordnet, assertions):
    assert assertions(AffectNet.read(wordnet)) == pytest.approx(
        {
            ("dog", "IsA", "domestic animal"): 49 / 49.5,
            ("dog", "Synonym", "cad"): 0.5 / 49.5,
            ("good", "Synonym", "fine"): 1,
            ("good", "Antonym", "bad"): 0.5,
            ("bad", "Antonym", "good"): 0.5,
        }
    )


def test_bad_wordnet_folders(wordnet, write):
    write("", "index.adj")
    with pytest.raises(ValueError, match="do not agree"):
        AffectNet.read(wordnet)
    write("00000001 05 n 02 dog 0\n", "data.noun")
    with pytest.raises(ValueError, match=r"data\.noun, line 1: not a WordNet record"):
        AffectNet.read(wordnet)
    (wordnet / "data.noun").unlink()
    with pytest.raises(ValueError, match="not a WordNet dict folder"):
        AffectNet.read(wordnet)


def test_sources_blend_in_any_order(write, assertions):
    first, second = write("Wrong_Food,Arises,disgust,2\n"), write(owl(), "o.owl")
    blended = assertions(AffectNet.read(first, second))
    assert blended["wrong food", "Arises", "disgust"] == 3
    assert list(blended.items()) == list(assertions(AffectNet.read(second, first)).items())
