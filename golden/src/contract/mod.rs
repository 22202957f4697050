//! The contract of [`Backend`](claykiln_core::backend::Backend), as tests on small hand-made plans.
//!
//! Each function takes a newly opened backend and panics if it misbehaves.
//! [`contract_tests!`](crate::contract_tests) makes a `#[test]` of every one.

mod compute;
mod lifetime;
mod render;
mod script;
mod textures;

pub use compute::*;
pub use lifetime::*;
pub use render::*;
pub use script::{Script, read, words, write};
pub use textures::*;

/// Defines one `#[test]` for each part of the contract, on the backend that `$open` gives.
/// The caller must depend on `pollster`.
#[macro_export]
macro_rules! contract_tests {
    ($open:expr) => {
        $crate::contract_parts!($crate::contract_tests, $open);
    };
    ($open:expr; $($name:ident),*) => {$(
        #[test]
        fn $name() {
            pollster::block_on($crate::contract::$name($open));
        }
    )*};
}

/// Calls the macro `$then` with `$open`, a semicolon, and the name of each part of the contract.
#[macro_export]
macro_rules! contract_parts {
    ($($then:ident)::+, $open:expr) => {
        $($then)::+! {
            $open;
            each_pass_sees_what_earlier_ones_wrote,
            clears_and_copies_touch_only_their_bytes,
            storage_images_are_written_sampled_and_read_back,
            wide_atomics_keep_the_largest_value,
            subgroups_come_with_wide_atomics,
            only_timed_plans_report_their_passes,
            clip_y_is_up_within_the_viewport,
            clockwise_triangles_are_back_faces,
            indirect_draws_take_their_counts_from_a_compute_pass,
            the_greater_depth_wins_and_can_be_sampled,
            uploads_reach_their_level_layer_and_rectangle,
            samplers_wrap_and_filter_as_described,
            each_invocation_samples_its_own_table_slot,
            frames_in_flight_keep_their_own_constants_and_uploads,
            ids_are_reused_while_their_old_resources_are_in_flight,
            table_slots_are_reused_with_frames_in_flight,
            large_uploads_arrive_whole,
            memory_levels_off_over_loads_and_unloads
        }
    };
}
