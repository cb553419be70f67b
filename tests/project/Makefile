# A project that `.ci/run build_systems` copies elsewhere and builds, with CONSOLE set to switch or wiiu.
# As in devkitPro's Makefiles, the outer level makes the assets, and a second one in $(BUILD) packs them.
BUILD := build
ROMFS_SHADERS := romfs/shaders

ifneq ($(BUILD),$(lastword $(notdir $(CURDIR))))

ROMFS_TARGETS :=
ifneq ($(ROMFS_SHADERS),)
	WARPSMITH_CONSOLE := $(CONSOLE)
	WARPSMITH_SOURCES := $(CONSOLE)
	WARPSMITH_OUT := $(ROMFS_SHADERS)
	WARPSMITH_FLAGS := -D 'LEVEL=(1.0 / 2.0)' -I 'common files'
	include $(WARPSMITH_MK)
	ROMFS_TARGETS += $(WARPSMITH_TARGETS)
endif
export ROMFS_DEPS := $(addprefix ../,$(ROMFS_TARGETS))

.PHONY: all
all: $(ROMFS_TARGETS) | $(BUILD)
	@$(MAKE) --no-print-directory -C $(BUILD) -f ../Makefile

$(BUILD):
	@mkdir -p $@

else

../package: $(ROMFS_DEPS)
	@touch $@

endif
