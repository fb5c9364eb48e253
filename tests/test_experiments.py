"""The scripts in examples/experiments, in their quick form."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def experiment(monkeypatch, capsys, tmp_path):
    monkeypatch.syspath_prepend(EXAMPLES / "experiments")
    monkeypatch.chdir(tmp_path)

    def run_script(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, "--quick", *arguments])
        runpy.run_path(str(EXAMPLES / "experiments" / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run_script


@pytest.mark.parametrize(
    ("name", "shown"), [("weather", "3/14"), ("holte", "median"), ("cohen", "won-lost-tied")]
)
def test_an_experiment_prints_its_table(experiment, name, shown):
    assert shown in experiment(name)


@pytest.mark.parametrize(
    ("name", "shown"), [("noisy_times", "exponent"), ("lin", "fell to"), ("torgo", "KM+INI")]
)
def test_an_experiment_draws_its_plot(experiment, name, shown):
    assert shown in experiment(name, "--plot", "plot.png")
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


def test_an_experiment_reads_a_folder_of_tables(experiment, write):
    write("tables/doses.csv", "dose,effect\n" + "1,none\n2,some\n" * 30)
    assert "| doses | 100.0 | 100.0 |" in experiment("holte", "tables")
