"""The report and the notebook view: what they show, and what they never hold."""

import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from generated import cases
from hypothesis import given, settings

from symrules import Model, load, parse
from symrules.analysis.metrics import Ranking
from symrules.report.plots import calibration_plot, precision_recall_plot, residual_plot

MARKUP = "<img src=x onerror=alert(1)>"
KNOWLEDGE = f"concept(rich).\nrich(C) :- value(C, pay, P), P > 9, P \\== '{MARKUP}'.\n"
RULES = f"""
    use "k.pl"
    define `<i>` as `<u>` = "{MARKUP}"
    `<s>`: if `<i>` then `</title>` = "{MARKUP}"
    if rich then `</title>` = low
    dead: if pay > 5 and pay < 1 then `</title>` = low
    otherwise `</title>` = high
"""
ROWS = {"<u>": [MARKUP, MARKUP, None, None], "pay": [1, 2, 987654, 4]}
LABELS = [MARKUP, "low", "low", "<script>"]


class Page(HTMLParser):
    """The elements and the text of a page."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data

    def handle_endtag(self, tag):
        self.text += "|" * (tag in ("td", "dt", "dd"))


@pytest.fixture
def model(write):
    write("k.pl", KNOWLEDGE)
    return load(write("m.rules", RULES).resolve())


def test_the_page_has_scores_rules_matrix_knowledge_and_findings(model):
    html = model.report(ROWS, LABELS)
    text = Page(html).text
    assert "Accuracy|50.0%|" in text
    assert f'<s>|`<i>`|"{MARKUP}"|2|2|1||r2|rich|low|1|1|0||dead|' in text
    assert re.findall(r'class="(right|wrong)" style="width: (\d+)', html) == [
        *(("right", "50"), ("wrong", "50"), ("right", "50"), ("wrong", "50"))
    ]
    assert re.search(r"actual \\ predicted.*low\|1\|0\|1\|", text)
    assert KNOWLEDGE.strip() in text
    assert "rule dead can never fire" in text


def test_user_text_never_becomes_markup_and_nothing_is_fetched(model):
    for html in model.report(ROWS, LABELS, samples=2), model._repr_html_():
        page = Page(html)
        assert MARKUP in page.text
        assert not page.tags & {"img", "script", "u", "s", "link"}
        assert not page.attributes & {"src", "href", "onerror"}


def test_rows_appear_only_when_asked_for_and_folders_never(model, tmp_path):
    plain, sampled = (model.report(ROWS, LABELS, samples=n) for n in (0, 1))
    assert "987654" not in plain
    assert "3|987654||low|" in Page(sampled).text
    assert tmp_path.name not in plain + sampled


def test_facts_are_counted_and_shown_only_when_asked_for(write, run):
    knowledge = """\
        % Ask Zoë about these.
        :- op(700, xfx, owes).
        concept(c).
        c(Case) :- /* not Yan */ value(Case, who, W),
            ( W owes _ ; memberchk(W, [xena, % and her brother
                                       [walt]]) ; vip(W) ).
        'vera.k' owes 5.  ulla owes _.
        vip(tom) :- true.
        vip(sam) :- sam owes 5.
    """
    write("k.pl", knowledge)
    model = load(write("m.rules", 'use "k.pl"\nif c then y = a\notherwise y = b'))
    write("d.csv", "who,y\nulla,a\nrita,b\n")
    for html in run("report", "m.rules", "d.csv").stdout, model._repr_html_():
        text = Page(html).text
        assert "( W owes _ ; memberchk(W, [...]) ; vip(W) )." in text
        assert "2 facts of (owes)/2, 2 facts of vip/1" in text.replace(" owes/", " (owes)/")
        assert not re.search(r"\b(Zoë|Yan|xena|brother|walt|vera|ulla|tom|sam)\b", text)
    assert knowledge.strip() in Page(run("report", "m.rules", "d.csv", "--facts").stdout).text


def test_a_finding_quotes_no_cell():
    model = parse("if who = anne then y = a\notherwise y = b")
    for names in ["annie", "bob"], ["zed", "bob"]:
        text = Page(model.report({"who": names}, ["a", "b"])).text
        assert "no row has" in text
        assert not any(name in text for name in names)


def test_scores_on_the_training_rows_say_so(write, run):
    write("d.csv", "x,y\n" + "u,a\nv,b\n" * 20)
    write("new.csv", "x,y\nu,a\nv,a\nv,b\n")
    run("learn", "d.csv", "-o", "m.rules")
    assert 'class="caution"' in run("report", "m.rules", "d.csv").stdout
    assert 'class="caution"' not in run("report", "m.rules", "new.csv").stdout


def test_regression_has_a_residual_plot_in_place_of_the_matrix():
    model = parse("target y: number\nif x > 1 then y = 10\notherwise y = 2")
    html = model.report({"x": [0, 0, 0, 5, 5]}, [1, 1, 4, 10, None])
    assert html.count("<circle") == 3
    assert "Confusion" not in html


def test_the_plot_does_not_grow_with_the_rows():
    residuals = np.random.default_rng(0).normal(size=200_000)
    assert residual_plot(np.ones_like(residuals), residuals).count("<circle") < 100


@settings(max_examples=20)
@given(cases(extremes=True, mixed_labels=True))
def test_any_model_is_reported(case):
    program, table = case
    model = Model(program)
    text = Page(model.report(table, model.predict(table), samples=1)).text
    assert "Mean absolute error|0|" in text if program.target.is_numeric else "100.0%" in text


def test_a_notebook_shows_counts_while_they_are_fresh_and_cuts_a_long_list_short():
    lines = "".join(f"if x = {n} then y = a\n" for n in range(205))
    model = parse(f"{lines}otherwise y = b")
    assert "confidence" not in model._repr_html_()
    text = Page(model.recount({"x": [0, 0, -1]}, ["a", "a", "b"])._repr_html_()).text
    assert "r1|x = 0|a|2|0|75%|" in text
    assert "r200|x = 199|a|0|0|50%|otherwise|" in text
    assert "5 more rules" in text


@pytest.mark.services
def test_chromium_shows_user_text_as_text_and_prints_the_page(model, write, tmp_path):
    page = write("report.html", model.report(ROWS, LABELS, samples=2)).resolve()
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    assert browser, "Chromium is not installed"
    command = [
        *(browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *["--no-sandbox"] * (os.geteuid() == 0),
        f"--user-data-dir={tmp_path / 'profile'}",
        *("--dump-dom", "--print-to-pdf=report.pdf", page.as_uri()),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    shown = Page(dom)
    assert shown.tags == Page(page.read_text()).tags
    assert "Rules that predict “</title>”" in shown.text
    assert "img" not in shown.tags
    assert 1 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "report.pdf").read_bytes())) <= 3


CARD = """
    target y: no, yes
    score points = -40, odds of yes double every 20
    if x > 5 then points += 30
    if z = 1 then points -= 10
    if x > 8 then points += 20
    if points >= 0 then y = yes
    otherwise y = no
    rising yes with x
"""
CARD_ROWS = {"x": [1, 6, 9, 9] * 5, "z": [1, 0] * 10}, ["no", "no", "yes", "no"] * 5


def test_a_scorecard_is_a_table_of_points_by_column_with_two_plots():
    html = parse(CARD).report(*CARD_ROWS)
    text = Page(html).text
    assert "x ↗s1|x > 5|+30||15|33.3%|s3|x > 8|+20||10|50.0%|zs2|z = 1|-10||10|50.0%|" in text
    assert "As x rises, the tendency to yes never falls." in text
    assert html.count("<svg") == 2


def test_a_small_group_is_not_named():
    text = Page(parse(CARD).report(*CARD_ROWS, by=["north"] * 18 + ["Zoë"] * 2)).text
    assert "north|18|" in text and "Zoë" not in text and "1 group of fewer than 10" in text


def test_the_curves_do_not_grow_with_the_rows():
    levels = np.linspace(1, 0, 100_000)
    positives = (np.random.default_rng(0).random(len(levels)) < levels).astype(float)
    ranking = Ranking(levels, positives, 1 - positives)
    assert len(precision_recall_plot(ranking, None) + calibration_plot(ranking)) < 10_000
    given, seen = ranking.calibration(10)
    assert len(given) == 10 and np.allclose(given, seen, atol=0.02)
