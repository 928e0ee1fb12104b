# Each target does its own set-up, into .venv/.
PYTHON ?= python3
BIN := .venv/bin
# A sourced ROS install would shadow the ROS wheels.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE
# Many containers set this, and then each node that a test starts compiles the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test types bench setup always

demo: setup
	$(BIN)/sograb demo

# Three workers fill two cores, since many tests wait on a device that runs in real time.
test: setup .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(MAKE) --no-print-directory types
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n 3 --dist worksteal

types:
	$(BIN)/python scripts/message_stubs.py build/stubs
	$(BIN)/mypy

bench: setup .venv/.bench
	$(BIN)/python benchmarks/run_all.py build/bench.json

setup: .venv/.installed

.venv/.created:
	scripts/apt-install g++ libegl1 libgl1 libgomp1 libidn2-0 libudev1 libusb-1.0-0 libx11-6 \
	  $(if $(filter /usr,$(shell $(PYTHON) -c 'import sys; print(sys.base_prefix)')),python3-dev python3-venv)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=25.1'
	touch $@

# The .pth file puts this checkout first, so only a change to the interfaces needs a rebuild.
.venv/.installed: .venv/.created CMakeLists.txt setup.py pyproject.toml requirements.txt \
    $(wildcard cmake/* msg/* srv/* action/*) .venv/.nodes
	@echo "Installing, and generating the ROS messages. This takes a few minutes, once."
	$(BIN)/pip install --quiet .
	$(BIN)/python -c 'import os, site; \
	  print(f"import sys; sys.path.insert(0, {os.getcwd()!r})", \
	        file=open(site.getsitepackages()[0] + "/sograb_checkout.pth", "w"))'
	touch $@

# Rewritten only when the list of nodes changes, since each node has an executable to install.
.venv/.nodes: .venv/.created always
	@find sograb_ros -name '*_node.py' | sort > $@.new; cmp -s $@.new $@ || mv $@.new $@

# PyTorch can be several GB, so outside CI its tests run only if it is already there.
.venv/.test: .venv/.created pyproject.toml
	scripts/apt-install chromium || echo "No Chromium, so the browser test will be skipped."
	scripts/apt-install texlive-latex-base || echo "No LaTeX, so exports will not be compiled."
	$(BIN)/pip install --quiet --group test $(if $(CI),--group ci)
	touch $@

.venv/.bench: .venv/.created pyproject.toml
	$(BIN)/pip install --quiet --group bench
	touch $@
