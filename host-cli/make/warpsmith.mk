# Compiles folders of shaders for the Switch or the Wii U. Set these, and then include this file:
#
#   WARPSMITH_CONSOLE  switch or wiiu
#   WARPSMITH_SOURCES  the folders of shaders
#   WARPSMITH_OUT      the folder for the results
#   WARPSMITH_FLAGS    more arguments for `host-cli compile`, such as -D, -I or --verify
#   WARPSMITH_BUILD    the folder for depfiles and command lines; by default $(BUILD), or else build
#   WARPSMITH          the compiler; by default host-cli
#
# WARPSMITH_TARGETS then lists the results, for a rule of yours to depend on.

WARPSMITH ?= host-cli
WARPSMITH_FLAGS ?=
WARPSMITH_BUILD ?= $(if $(filter undefined,$(origin BUILD)),build,$(BUILD))
WARPSMITH_TARGETS :=

$(foreach name,WARPSMITH_CONSOLE WARPSMITH_SOURCES WARPSMITH_OUT,$(if $(value $(name)),,$(error $(name) is not set)))
$(foreach folder,$(WARPSMITH_SOURCES),$(if $(wildcard $(folder)/.),,$(error WARPSMITH_SOURCES: no folder $(folder))))

# The files that match any of these patterns.
warpsmith_find = $(sort $(wildcard $(foreach folder,$(WARPSMITH_SOURCES),$(addprefix $(folder)/,$(1)))))

# The result's name, its shaders, and the arguments that they need. File times show neither new flags nor a stage that
# was moved here, so a result also depends on a record of its command, which is written only when that differs.
define warpsmith_rule
$(if $(filter $(WARPSMITH_OUT)/$(1),$(WARPSMITH_TARGETS)),$(error two shaders would both become $(1)))
WARPSMITH_TARGETS += $(WARPSMITH_OUT)/$(1)
$(WARPSMITH_OUT)/$(1): $(2) $(WARPSMITH_BUILD)/$(1).command
	@echo $(1)
	@mkdir -p $$(@D)
	@$(call warpsmith_command,$(2),$(3)) -o $$@ --depfile $(WARPSMITH_BUILD)/$(1).d
$(WARPSMITH_BUILD)/$(1).command: warpsmith_always
	@mkdir -p $$(@D)
	@set -- $(call warpsmith_command,$(2),$(3)); [ "$$$$*" = "$$$$(cat $$@ 2>/dev/null)" ] || printf '%s\n' "$$$$*" >$$@
-include $(WARPSMITH_BUILD)/$(1).d
endef
warpsmith_command = $$(WARPSMITH) compile $(1) $(2) $$(WARPSMITH_FLAGS)

# deko3d's examples end a name in its stage, and take any other .glsl file for a compute shader.
warpsmith_stage = $(firstword \
	$(foreach pair,vsh:vert tcsh:tesc tesh:tese gsh:geom fsh:frag, \
		$(if $(filter %_$(firstword $(subst :, ,$(pair))).glsl,$(1)),$(lastword $(subst :, ,$(pair))))) \
	$(patsubst .%,%,$(filter $(warpsmith_switch_endings),$(suffix $(1:.glsl=)))) \
	comp)
warpsmith_switch_endings := .vert .tesc .tese .geom .frag .comp
warpsmith_wiiu_endings := .vert .vs .geom .gs .frag .fs .ps

# The first rule here must not become the goal of a plain `make`.
warpsmith_goal := $(.DEFAULT_GOAL)

.PHONY: warpsmith_always
warpsmith_always:

ifeq ($(WARPSMITH_CONSOLE),switch)
$(foreach shader,$(call warpsmith_find,*.glsl $(addprefix *,$(warpsmith_switch_endings))),$(eval \
	$(call warpsmith_rule,$(notdir $(shader:.glsl=)).dksh,$(shader),-t gm20b -s $(call warpsmith_stage,$(shader)))))
else ifeq ($(WARPSMITH_CONSOLE),wiiu)
# Stages that share a name share a file, and with it a mode for their uniforms.
$(foreach stem,$(sort $(basename $(call warpsmith_find,$(addprefix *,$(warpsmith_wiiu_endings))))),$(eval \
	$(call warpsmith_rule,$(notdir $(stem)).gsh,$(wildcard $(addprefix $(stem),$(warpsmith_wiiu_endings))),-t latte)))
else
$(error WARPSMITH_CONSOLE is neither switch nor wiiu)
endif

.DEFAULT_GOAL := $(warpsmith_goal)
