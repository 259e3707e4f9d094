//! The names of joints, and how those of two files are matched.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::MocapError;

/// The joints of a body, or the markers on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Joints {
    names: Vec<String>,
    bones: Vec<[usize; 2]>,
}

/// Names match whatever their case.
fn key(name: &str) -> String {
    name.trim().to_lowercase()
}

impl Joints {
    /// Joints with these names. A name that comes again gets a number.
    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut seen = HashMap::new();
        let unique = |name: String| match *seen
            .entry(key(&name))
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            1 => name,
            count => format!("{name}#{count}"),
        };
        Self { names: names.into_iter().map(Into::into).map(unique).collect(), bones: Vec::new() }
    }

    /// Joints that are known by their order alone.
    pub fn unnamed(count: usize) -> Self {
        Self::named((1..=count).map(|number| format!("joint{number}")))
    }

    /// Whether the names are just those that [`unnamed`](Self::unnamed) gives.
    fn are_numbered(&self) -> bool {
        self.names.iter().all(|name| {
            name.strip_prefix("joint").is_some_and(|number| number.parse::<usize>().is_ok())
        })
    }

    /// Links pairs of joints, the parent first. Pairs that are out of range are left out.
    pub fn with_bones(self, mut bones: Vec<[usize; 2]>) -> Self {
        bones.retain(|bone| bone.iter().all(|&end| end < self.count()));
        Self { bones, ..self }
    }

    /// The number of joints.
    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// Their names: `joint1` and so on if they came without.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The links between joints, if the file had a skeleton.
    pub fn bones(&self) -> &[[usize; 2]] {
        &self.bones
    }

    /// Where each of `wanted` is among these: by name if both have names, else by position.
    pub fn find(&self, wanted: &Self) -> Result<Vec<Option<usize>>, MocapError> {
        if self.are_numbered() != wanted.are_numbered()
            || (self.are_numbered() && self.count() < wanted.count())
        {
            if self.count() != wanted.count() {
                return Err(MocapError::JointCount {
                    found: self.count(),
                    expected: wanted.count(),
                });
            }
            return Ok(Vec::from_fn(self.count(), Some));
        }
        // Capture systems put the subject's name in front, as in `Anna:LKNE`.
        let bare =
            |name: &str| key(name.rsplit(':').next().unwrap_or(name).trim_matches(['_', '.', '-']));
        let whole: HashMap<String, usize> =
            self.names.iter().map(|name| key(name)).zip(0..).collect();
        let mut short: HashMap<String, Option<usize>> = HashMap::new();
        for (at, name) in self.names.iter().enumerate() {
            short.entry(bare(name)).and_modify(|only| *only = None).or_insert(Some(at));
        }
        let find =
            |name: &String| whole.get(&key(name)).copied().or_else(|| *short.get(&bare(name))?);
        let found: Vec<Option<usize>> = wanted.names.iter().map(find).collect();
        let matched = found.iter().flatten().count();
        if matched < wanted.count().min(3) || 2 * matched < self.count().min(wanted.count()).min(20)
        {
            let first = |names: Vec<&str>| names[..names.len().min(4)].join(", ");
            let absent = wanted
                .names
                .iter()
                .zip(&found)
                .filter(|(_, at)| at.is_none())
                .map(|(name, _)| name.as_str());
            let strange = self
                .names
                .iter()
                .enumerate()
                .filter(|(at, _)| !found.contains(&Some(*at)))
                .map(|(_, name)| name.as_str());
            return Err(MocapError::JointNames {
                matched,
                absent: first(absent.collect()),
                strange: first(strange.collect()),
            });
        }
        Ok(found)
    }

    /// Whether one of them has this name, in any case.
    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|own| key(own) == key(name))
    }

    pub(crate) fn renamed(self, map: &[(String, String)]) -> Result<Self, MocapError> {
        if let Some((absent, _)) = map.iter().find(|pair| !self.has(&pair.0)) {
            return Err(MocapError::UnknownJoint(absent.clone()));
        }
        let new = |name: &String| {
            map.iter().find(|pair| key(&pair.0) == key(name)).map_or(name, |pair| &pair.1).clone()
        };
        let names: Vec<String> = self.names.iter().map(new).collect();
        if names == self.names {
            return Ok(self);
        }
        let joints = Self::named(&names);
        match names.iter().zip(&joints.names).find(|(name, unique)| name != unique) {
            Some((name, _)) => Err(MocapError::RepeatedJoint(name.clone())),
            None => Ok(joints.with_bones(self.bones)),
        }
    }

    /// Only the joints at these places, in this order.
    pub(crate) fn select(&self, places: &[usize]) -> Self {
        let place = |joint: usize| places.iter().position(|&kept| kept == joint);
        let bones = self
            .bones
            .iter()
            .filter_map(|&[parent, child]| Some([place(parent)?, place(child)?]))
            .collect();
        Self { names: places.iter().map(|&at| self.names[at].clone()).collect(), bones }
    }

    /// The places of the joints in an order that does not depend on the file's.
    pub(crate) fn canonical_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.count()).collect();
        if !self.are_numbered() {
            order.sort_by_cached_key(|&at| key(&self.names[at]));
        }
        order
    }

    /// Pairs of joints, left and right, whose names differ only in that.
    pub(crate) fn sides(&self) -> Vec<[usize; 2]> {
        let keys: Vec<String> =
            self.names.iter().map(|name| key(name.rsplit(':').next().unwrap_or(name))).collect();
        let twin = |name: &str| {
            let spellings = [
                name.contains("left").then(|| name.replacen("left", "right", 1)),
                name.strip_prefix('l').map(|rest| format!("r{rest}")),
                name.strip_suffix('l').map(|rest| format!("{rest}r")),
            ];
            spellings
                .into_iter()
                .flatten()
                .find_map(|right| keys.iter().position(|other| *other == right))
        };
        keys.iter().enumerate().filter_map(|(left, name)| Some([left, twin(name)?])).collect()
    }

    pub(crate) fn is_well_formed(&self) -> bool {
        self.bones.iter().flatten().all(|&end| end < self.count())
    }
}
