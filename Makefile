# A distribution's own Python is an optimised build. pyenv's is not, and takes over a third more CPU.
PYTHON ?= $(or $(wildcard /usr/bin/python3.11),python3)
BIN := .venv/bin
UV := $(BIN)/uv
LOCK := requirements/dev.txt

.PHONY: install demo test lint suite quick frameworks installations bench lock studio-tables assets translations

# The source is compiled here because Python may be told not to, and every task of a run would then pay for it.
install: .venv/installed
	@$(BIN)/python -m compileall -q app dags plugins serving pipelines components core

.venv/installed: pyproject.toml $(LOCK)
	python3 -m venv build/uv
	build/uv/bin/python -m pip install --quiet "$$(grep '^uv==' $(LOCK))"
	test -x $(BIN)/python || $(PYTHON) -m venv --without-pip .venv
	build/uv/bin/uv pip install --python .venv --compile-bytecode --requirement $(LOCK) --editable .
	touch $@

demo: install
	$(BIN)/noria demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

test: install
	.ci/programs
	$(MAKE) --jobs 2 lint suite

suite: install
	$(BIN)/pytest --numprocesses 5 --dist loadgroup --no-loadscope-reorder

# Some of every layer, with no running services, in under two minutes on two cores.
quick: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile @tests/quick.txt

frameworks: install
	$(BIN)/pytest -m frameworks tests/components/importing tests/components/capabilities

installations: install
	.ci/programs
	$(BIN)/pytest -m installations tests/installations

bench: install
	$(BIN)/python -m benchmarks.$(NAME) $(DATA) $(ARGS)

lock:
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make lock" --all-extras --group dev pyproject.toml --output-file $(LOCK)
	cd app/noria/services/label_studio_site && "$(CURDIR)/$(UV)" pip compile --quiet --universal \
		--python-version 3.11 --no-annotate --custom-compile-command "make lock" \
		requirements.in --output-file requirements.txt
	cd benchmarks/automl/peers && "$(CURDIR)/$(UV)" pip compile --quiet --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" requirements.in --output-file requirements.txt
	cd core/noria_core/environments/pins && for name in *.in; do "$(CURDIR)/$(UV)" pip compile --quiet --universal \
		--python-version 3.11 --no-annotate --custom-compile-command "make lock" --excludes unused.list $$name --output-file $${name%.in}.txt || exit; done

studio-tables: install
	$(BIN)/python -m noria.services.studio_tables

assets:
	app/noria/portal/static/vendor/refresh.sh

translations: install
	$(BIN)/python -m noria.portal.extraction
