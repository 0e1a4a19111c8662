# `make run PYTHON=...` names an interpreter that has kmeans_c.
PYTHON ?= python3
config = $(shell $(PYTHON) -c "import sysconfig; print(sysconfig.get_config_var('$(1)') or '')")

CFLAGS += -std=c99 -Wall -Wextra -isystem $(call config,INCLUDEPY)
CFLAGS += -I$(shell $(PYTHON) -c "import kmeans_c; print(kmeans_c.get_include())")
LDFLAGS += -L$(call config,LIBDIR) -L$(call config,LIBPL) -Wl,-rpath,$(call config,LIBDIR)
LDFLAGS += $(call config,LINKFORSHARED)
LDLIBS += -lpython$(call config,LDVERSION) $(call config,LIBS) $(call config,SYSLIBS)

main: main.c

# The program's Python takes its packages from the same place as that interpreter.
run: main
	PYTHONEXECUTABLE=$(shell $(PYTHON) -c "import sys; print(sys.executable)") ./main

.PHONY: run
