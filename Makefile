PYTHON ?= python3
RSCRIPT ?= Rscript
BIN := .venv/bin
NEED := sh .ci/need

.PHONY: demo test test-services test-install format benchmark

demo: .venv/installed
	@$(NEED) swipl
	$(BIN)/symrules learn examples/penguins.csv --learner ripper -o .venv/penguins.rules --force
	cat .venv/penguins.rules
	$(BIN)/symrules predict .venv/penguins.rules examples/penguins.csv | head -n 4
	$(BIN)/symrules query .venv/penguins.rules --data examples/penguins.csv --limit 3 \
		'case(N, _C), classify(_C, Class, Rule), \+ value(_C, species, Class)'

test: .venv/installed-dev
	@$(NEED) swipl gprolog
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

test-services: .venv/installed-dev
	@$(NEED) swipl chromium nvim postgres mariadbd
	$(BIN)/pytest -m services

test-install: .venv/installed-dev
	@$(NEED) swipl git
	$(BIN)/pytest -m install

# make benchmark DATA=FOLDER [RSCRIPT=PATH]
benchmark: .venv/installed-dev
	@$(NEED) swipl
	$(BIN)/python -m benchmarks.fit_speed $(DATA) --rscript $(RSCRIPT)
	$(BIN)/python -m benchmarks.predict_speed $(DATA)
	$(BIN)/python -m benchmarks.scaling --seeds 3
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.files $(DATA)
	$(BIN)/python -m benchmarks.reasoning $(DATA)
	$(BIN)/python -m benchmarks.reading
	$(BIN)/python -m benchmarks.editor
	$(BIN)/python -m benchmarks.features
	$(BIN)/python -m benchmarks.relations scale 100000
	$(BIN)/python -m benchmarks.life $(DATA)
	$(BIN)/python -m benchmarks.scores prolog
	$(BIN)/pip install --quiet lightgbm
	$(BIN)/python -m benchmarks.scores speed $(DATA)

format: .venv/installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

$(BIN)/pip:
	@PYTHON=$(PYTHON) $(NEED) venv
	$(PYTHON) -m venv .venv
