//! What the built-in variables that a shader uses say of its interface.

use super::globals::name_id;
use crate::error::Result;
use crate::front::glsl::built_ins::Role;
use crate::front::glsl::check::interface::ColorOutput;
use crate::front::glsl::code::Variable;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::{Layout, layout};
use crate::front::glsl::reader::Reader;
use crate::front::shared::built_in::BuiltIn;
use crate::front::shared::globals::{Global, Heritage};

impl Reader<'_, '_, '_> {
    pub(super) fn note_built_in_modes(&mut self, variable: &Variable) {
        let (layouts, modes) =
            (variable.qualifiers.layouts(&self.layouts), &mut self.draft.shader.modes);
        modes.depth_bound = layout!(layouts, Depth).flatten().or(modes.depth_bound);
        self.draft.habits.integer_pixel_centers |= layouts.contains(&Layout::PixelCenterInteger);
        modes.layer_viewport_relative |= layouts.contains(&Layout::ViewportRelative);
        modes.origin_lower_left |=
            variable.built_in.is_some_and(|it| it.role() == Role::Wired(BuiltIn::FragCoord))
                && variable.is_used
                && !layouts.contains(&Layout::OriginUpperLeft)
                && !self.input.language.is_vulkan();
    }

    pub(super) fn describe_built_in(
        &mut self,
        role: Role,
        name: Name,
        global: &mut Global,
    ) -> Result<()> {
        let qualifiers = &mut global.qualifiers;
        match (role, self.text(name)) {
            (Role::Wired(built_in), _) => {
                (qualifiers.built_in, global.heritage) = (Some(built_in), Heritage::Own)
            }
            (Role::Color(way), _) => {
                // The second colour takes the place of the second target's.
                let used = self.variables.iter().filter(|it| it.is_used);
                let mut roles = used.filter_map(|it| Some(it.built_in?.role()));
                let broadcasts =
                    way == ColorOutput::FragColor && !roles.any(|it| it == Role::SecondColor(way));
                (qualifiers.location, global.heritage) =
                    (Some(0), if broadcasts { Heritage::Broadcast } else { Heritage::Own })
            }
            (Role::SecondColor(_), _) => {
                (qualifiers.location, qualifiers.blend_index, global.heritage) =
                    (Some(0), 1, Heritage::Own)
            }
            (Role::Varying, "gl_Color") => {
                qualifiers.name = Some(name_id(self.name_of("gl_FrontColor")?))
            }
            (Role::Varying, "gl_SecondaryColor") => {
                qualifiers.name = Some(name_id(self.name_of("gl_FrontSecondaryColor")?))
            }
            _ => {}
        }
        Ok(())
    }
}
