//! Pairs of old and new names for joints.

use super::Flaw;

const SEPARATORS: [char; 4] = ['=', ',', ';', '\t'];

fn pair((number, line): (usize, &str)) -> Result<(String, String), Flaw> {
    let names: Vec<&str> = if line.contains(SEPARATORS) {
        let names = line.split(SEPARATORS).map(|name| name.trim().trim_matches('"'));
        names.filter(|name| !name.is_empty()).collect()
    } else {
        line.split_whitespace().collect()
    };
    let [old, new] = names[..] else {
        return Err(Flaw::Whole(format!(
            "entry {number} of the joint map must be an old name and a new one"
        )));
    };
    Ok((old.to_owned(), new.to_owned()))
}

/// The pairs in a text with one on each line, for [`Recording::renamed`](crate::Recording::renamed).
pub fn parse_joint_map(text: &str) -> Result<Vec<(String, String)>, Flaw> {
    let mut pairs: Vec<_> = (1..)
        .zip(text.replace("\r\n", "\n").split(['\n', '\r']))
        .filter(|(_, line)| !line.starts_with('#') && line.contains(char::is_alphanumeric))
        .map(pair)
        .collect::<Result<_, _>>()?;
    let is_header = |(old, new): &(String, String)| {
        matches!((&*old.to_lowercase(), &*new.to_lowercase()), ("old", "new") | ("from", "to"))
    };
    pairs.drain(..usize::from(pairs.first().is_some_and(is_header)));
    Ok(pairs)
}
