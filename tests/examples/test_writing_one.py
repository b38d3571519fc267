import re
from pathlib import Path

import pytest

from knn_desktop import InputError, Settings, read_table
from knn_desktop.engine.data.synthetic_recipe import Recipe
from knn_desktop.examples.example_file import PAGE, lesson_of, page_project, read_example
from knn_desktop.examples.facts import FACTS
from knn_desktop.examples.lesson import Lesson, LessonPage, read_lesson, write_lesson
from knn_desktop.examples.placeholders import FactFinder
from knn_desktop.files.projects.archive import write_project
from tests.files.tables.test_scoring_roles import LOANS, VISITS

MANUAL = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")


def opened(folder, text, number=0, encoding="utf-8"):
    (folder / "lesson.toml").write_text(text, encoding)
    example = read_example(folder / "lesson.toml")
    project = page_project(example, number)
    return project, FactFinder().facts(example.pages[number].get("text", ""), project)


def test_the_manuals_example_opens_and_the_manual_names_every_key_and_fact(tmp_path):
    project, facts = opened(tmp_path, re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1], 1)
    assert [settings.k for settings in project.panels] == [1, 25] and facts["A score"].endswith("%")
    assert [name for name in (*PAGE, *FACTS) if not re.search(f"`{name}[`:]", MANUAL)] == []


def test_a_table_beside_the_file_opens_even_from_notepad(tmp_path):
    (tmp_path / "trees.csv").write_text("girth;kind\n1,5;ash\n2,5;ash\n9,5;élm\n")
    text = 'table = "trees.csv"\r\nsettings.k = 1\r\nprobe = [8, 0]\r\ntext = "{answer} of {Rows}"'
    assert opened(tmp_path, text, encoding="utf-8-sig")[1] == {"answer": "élm", "Rows": "3"}


def test_a_score_says_that_it_is_balanced(tmp_path):
    rows = "".join(f"{n / 2},{'rare' if n == 9 else 'usual'}\\n" for n in range(10))
    text = f'rows = "x,class\\n{rows}"\nsettings = {{ k = 1, balance = true }}\n'
    facts = opened(tmp_path, text + 'text = "{score} {training score}"')[1]
    assert facts["training score"] == "100% (balanced)" and re.fullmatch(r"\d+% \(balanced\)", facts["score"])


def test_a_predicted_time_is_stated_as_a_time(tmp_path):
    text = 'rows = "km,time\\n5.5,0:38:30\\n6.5,0:40:30\\n9.5,1:20:00"\ntarget = "time"\nsettings.k = 2\n'
    facts = opened(tmp_path, text + 'kinds.time = "duration"\ntext = "{answer for: 3}"')[1]
    assert facts["answer for: 3"].endswith("39:30")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = ", "not valid TOML"),
        ("", "exactly one of"),
        ('tabel = "iris"', "no key “tabel”"),
        ('table = "gone.csv"', "no such file"),
        ('table = "../other.csv"', "own folder"),
        ("generate = {}", "no shape"),
        ('generate = { shape = "moons", rows = "many" }', "“rows” must be a whole number"),
        ('table = "iris"\nsettings = { k = "few" }', "k must be"),
        ('table = "iris"\nsettings = { metric = ["a"] }', "“metric” must be text"),
        ('table = "iris"\nsettings = { learn = ["magic"] }', "no method"),
        ('table = "iris"\ncompare = [{}, {}, {}, {}, {}]', "At most 4"),
        ('table = "iris"\naxes = ["girth", "petal width"]', "no column “girth”"),
        ('table = "iris"\nshow = ["glitter"]', "no layer"),
        ('table = "iris"\nprobe = [1, nan]', "2 finite numbers"),
        ('table = "iris"\nview = [1, 0, 0, 1]', "lower of each pair"),
        ('table = "iris"\ncells = [{ row = 0, column = "species", value = "setosa" }]', "from 1 to 150"),
        ('table = "iris"\ncells = [{ row = 1, column = "species", value = "rose" }]', "cannot hold"),
        ('table = "iris"\nnoise = { labels = 10 }', "0% to 100%"),
        ('table = "iris"\ntext = "{scor}"', "no such fact"),
        ('table = "iris"\ntext = "{distance: 1}"', "takes 2 names"),
    ],
)
def test_a_slip_is_refused_in_one_line_that_names_it(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        opened(tmp_path, text)
    assert "lesson.toml" in str(refusal.value) and "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "source",
    [
        'generate = { shape = "curve", rows = 40 }',
        'generate = { shape = "blobs", rows = 1 }',
        'rows = "a,b\\n1,2\\n3,5"\ntarget = "none"',
        'rows = "word,kind\\nash,\\nelm,"\ntarget = "kind"\nkinds.word = "text"',
    ],
)
def test_every_fact_is_a_value_or_a_dash_on_any_table(tmp_path, source):
    text = " ".join(f"{{{name}{['', ': 1', ': 1, 2'][fact.words]}}}" for name, fact in FACTS.items())
    _, facts = opened(tmp_path, f'{source}\nprobe = [1, 1]\ntext = "{text} {{D score}}"')
    assert all(facts.values()) and "nan" not in " ".join(facts.values()) and facts["D score"] == "–"


@pytest.mark.parametrize("table", [VISITS, LOANS], ids=["group", "leak"])
def test_a_page_keeps_every_attribute_of_its_table(tmp_path, table):
    (tmp_path / "own.csv").write_text(table)
    data = opened(tmp_path, 'table = "own.csv"')[0].data
    assert len(data.attributes) == len(data.columns) - 1


def test_a_lesson_from_the_manual_of_0_2_0_opens_whole_and_survives_the_single_file(tmp_path):
    write_lesson(
        lesson_of(read_example(Path(__file__).with_name("lesson-0.2.0.toml"))), tmp_path / "a.knnlesson"
    )
    lesson = read_lesson(tmp_path / "a.knnlesson")
    vote, both = lesson.pages
    assert (lesson.title, vote.heading, vote.project.probe) == ("Two moons", "The vote", (0, 0))
    assert vote.text == "The {k} nearest points vote: {vote}. **Try:** drag the probe."
    assert vote.project.data.recipe == Recipe("moons", 150, 0.5)
    assert both.project.panels == (Settings(k=1, scaling="none"), Settings(k=25, scaling="none"))
    assert [fact[-1] for fact in FactFinder().facts(both.text, both.project).values()] == ["%", "%"]


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ('run = "race"', "no run"),
        ("frame = 0", "counts from 1"),
        ("select = [151]", "from 1 to 150"),
        ('scheme = "x"', "no scheme"),
    ],
)
def test_a_slip_in_the_setup_of_a_page_is_refused(tmp_path, key, cause):
    (tmp_path / "a.toml").write_text(f'table = "iris"\n{key}')
    with pytest.raises(InputError, match=f"a.toml.*{cause}"):
        lesson_of(read_example(tmp_path / "a.toml"))


def test_a_damaged_lesson_and_a_project_are_refused(tmp_path):
    path, project = tmp_path / "a.knnlesson", opened(tmp_path, 'table = "fish"')[0]
    write_lesson(Lesson("A", (LessonPage(project),)), path)
    with pytest.raises(InputError, match="not a table"):
        read_table(path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="lesson is damaged"):
        read_lesson(path)
    write_project(project, path)
    with pytest.raises(InputError, match="not a lesson"):
        read_lesson(path)
