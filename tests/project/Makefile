# A project that `.ci/run build_systems` copies elsewhere and builds, with CONSOLE set to switch or wiiu.
WARPSMITH_CONSOLE := $(CONSOLE)
WARPSMITH_SOURCES := $(CONSOLE)
WARPSMITH_OUT := romfs
WARPSMITH_FLAGS := -D 'LEVEL=(1.0 / 2.0)' -I 'common files'
include $(WARPSMITH_MK)

.PHONY: all
all: $(WARPSMITH_TARGETS)
