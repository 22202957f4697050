//! Temperatures from Linux's thermal zones and hardware monitors.

use std::{
    fs,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use super::Thermometer;

/// The span of the scale of [`Thermometer::heat`].
const SPAN_C: f32 = 30.0;
/// A chip that names only the temperature at which it shuts down is taken to throttle this far below.
const BELOW_CRITICAL_C: f32 = 10.0;
/// Drivers give zero, absolute zero or a register full of ones for a limit that is not set.
const LIKELY_LIMITS_C: RangeInclusive<f32> = 35.0..=150.0;
/// The monitors of processors and GPUs. A disk does not cool when frames get cheaper.
const CHIPS: [&str; 8] =
    ["amdgpu", "coretemp", "i915", "k10temp", "nouveau", "radeon", "xe", "zenpower"];

/// Each file that holds a temperature, with the one at which its part throttles.
pub(super) struct Sensors(Vec<(PathBuf, f32)>);

impl Sensors {
    /// `None` if the sysfs at `root` has no sensor with a limit.
    pub fn under(root: &Path) -> Option<Self> {
        let zones = paths_in(&root.join("class/thermal")).filter_map(|zone| of_zone(&zone));
        let is_processor =
            |chip: &PathBuf| text(&chip.join("name")).is_some_and(|it| CHIPS.contains(&&*it));
        let chips = paths_in(&root.join("class/hwmon")).filter(is_processor);
        let inputs = chips.flat_map(|chip| paths_in(&chip)).filter_map(of_input);
        Some(Self(zones.chain(inputs).collect())).filter(|sensors| !sensors.0.is_empty())
    }
}

impl Thermometer for Sensors {
    /// That of the part which is nearest to its limit.
    fn heat(&mut self) -> Option<f32> {
        let heat = |(file, limit): &(PathBuf, f32)| Some(1.0 - (limit - celsius(file)?) / SPAN_C);
        self.0.iter().filter_map(heat).reduce(f32::max)
    }
}

/// A zone throttles at its first passive trip point. An active one only starts a fan.
fn of_zone(zone: &Path) -> Option<(PathBuf, f32)> {
    let trip = |kind: PathBuf| {
        let limit = limit_in(&sibling(&kind, "trip_point_", "_type", "_temp")?)?;
        match &*text(&kind)? {
            "passive" | "hot" => Some(limit),
            "critical" => Some(limit - BELOW_CRITICAL_C),
            _ => None,
        }
    };
    Some((zone.join("temp"), paths_in(zone).filter_map(trip).reduce(f32::min)?))
}

/// Most chips throttle at their critical temperature. The one that they call `max` is where fans
/// should be at full speed.
fn of_input(input: PathBuf) -> Option<(PathBuf, f32)> {
    let limit = |ending| limit_in(&sibling(&input, "temp", "_input", ending)?);
    let limit = limit("_crit").or_else(|| limit("_max"))?;
    Some((input, limit))
}

/// The file with another ending, if this one's name has that start and that ending.
fn sibling(file: &Path, start: &str, ending: &str, other: &str) -> Option<PathBuf> {
    let stem = file.file_name()?.to_str()?.strip_suffix(ending)?;
    stem.starts_with(start).then(|| file.with_file_name(format!("{stem}{other}")))
}

fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn text(file: &Path) -> Option<String> {
    Some(fs::read_to_string(file).ok()?.trim().into())
}

/// The files count thousandths of a degree.
fn celsius(file: &Path) -> Option<f32> {
    Some(text(file)?.parse::<i32>().ok()? as f32 / 1e3)
}

fn limit_in(file: &Path) -> Option<f32> {
    celsius(file).filter(|limit| LIKELY_LIMITS_C.contains(limit))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(root: &Path, folder: &str, files: &[(&str, &str)]) {
        let folder = root.join("class").join(folder);
        fs::create_dir_all(&folder).unwrap();
        files
            .iter()
            .for_each(|(name, text)| fs::write(folder.join(name), format!("{text}\n")).unwrap());
    }

    #[test]
    fn the_heat_is_that_of_the_part_nearest_to_throttling() {
        let root = tempfile::tempdir().unwrap();
        let (root, zone, chip) = (root.path(), "thermal/thermal_zone0", "hwmon/hwmon3");
        let trips =
            [("active", "50000"), ("passive", "0"), ("passive", "85000"), ("critical", "105000")];
        for (index, (kind, limit)) in trips.into_iter().enumerate() {
            let [kind_file, limit_file] =
                ["type", "temp"].map(|it| format!("trip_point_{index}_{it}"));
            write(root, zone, &[(&kind_file, kind), (&limit_file, limit), ("temp", "70000")]);
        }
        write(
            root,
            chip,
            &[("name", "amdgpu"), ("temp2_input", "40000"), ("temp2_crit", "100000")],
        );
        write(root, chip, &[("temp2_max", "80000"), ("in0_input", "99000"), ("in0_max", "99000")]);
        let mut sensors = Sensors::under(root).unwrap();
        assert_eq!(sensors.heat(), Some(0.5));
        write(root, chip, &[("temp2_input", "100000")]);
        assert_eq!(sensors.heat(), Some(1.0));
        write(root, chip, &[("temp2_input", "asleep")]);
        assert_eq!(sensors.heat(), Some(0.5));
        fs::remove_dir_all(root.join("class/thermal")).unwrap();
        assert_eq!(sensors.heat(), None);
    }

    #[test]
    fn a_disk_or_a_sensor_with_no_limit_is_none() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        assert!(Sensors::under(root).is_none());
        write(
            root,
            "hwmon/hwmon0",
            &[("name", "nvme"), ("temp1_input", "80000"), ("temp1_crit", "84000")],
        );
        write(root, "hwmon/hwmon1", &[("name", "k10temp"), ("temp1_input", "60000")]);
        write(root, "thermal/thermal_zone0", &[("temp", "60000")]);
        write(root, "thermal/cooling_device0", &[("type", "Fan")]);
        assert!(Sensors::under(root).is_none());
    }
}
