"""How soon the language server shows an error after an edit, on a file of many rules."""

import random
import statistics
import time

import click

from tests.editor_client import Client

N_COLUMNS = 20


def rule_file(n_rules: int) -> str:
    rng = random.Random(0)
    lines = ["target y: a, b", *(f"column x{n}: number" for n in range(N_COLUMNS))]
    for _ in range(n_rules):
        columns = rng.sample(range(N_COLUMNS), 3)
        tests = " and ".join(f"x{n} {rng.choice('<>')} {rng.randrange(100)}" for n in columns)
        lines.append(f"if {tests} then y = {rng.choice('ab')}  [a: 12, b: 34]")
    return "\n".join(lines) + "\n"


@click.command()
@click.option("--rules", default=500)
@click.option("--edits", default=9)
def main(rules: int, edits: int) -> None:
    text, default = rule_file(rules), "otherwise y = b\n"
    mistakes = {"syntax error": "if x1 == 1 then y = a\n", "unknown name": "if z > 1 then y = a\n"}
    with Client() as editor:
        editor.open("benchmark.rules", text + default)
        for name, mistake in mistakes.items():
            seconds = []
            for _ in range(edits):
                editor.change(text + default)
                time.sleep(1)  # The solver is then at work on the sound text.
                start = time.perf_counter()
                editor.change(text + mistake + default)
                editor.diagnostics(at_least=1)
                seconds.append(time.perf_counter() - start)
            median, worst = statistics.median(seconds), max(seconds)
            click.echo(f"{name}: median {median:.3f} s, worst {worst:.3f} s")


if __name__ == "__main__":
    main()
