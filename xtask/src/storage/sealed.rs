//! Binary files that say what they are and prove that they are whole.
//!
//! Two lines of text, `ridgebook KIND, format N` and the BLAKE3 hash of the rest, precede the rest.

use super::digest;

/// Why a stored file cannot be used.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unreadable {
    Damaged(String),
    /// It is in this format, which only a later release knows.
    Newer(u32),
}

/// A kind of stored file, and the latest format of it.
#[derive(Clone, Copy)]
pub struct Format {
    pub kind: &'static str,
    pub version: u32,
}

impl Format {
    pub fn title(self) -> String {
        format!("ridgebook {}, format {}", self.kind, self.version)
    }

    /// The version that `title` states, if it is that of this kind of file.
    pub fn version_in(self, title: &str) -> Option<u32> {
        let rest = title.strip_prefix("ridgebook ")?.strip_prefix(self.kind)?;
        rest.strip_prefix(", format ")?.parse().ok()
    }

    pub fn check(self, title: &str) -> Result<(), Unreadable> {
        match self.version_in(title) {
            Some(version) if version > self.version => Err(Unreadable::Newer(version)),
            Some(version) if version == self.version => Ok(()),
            _ => Err(Unreadable::Damaged(format!("its header lacks `{}`", self.title()))),
        }
    }

    pub fn seal(self, mut payload: Vec<u8>) -> Vec<u8> {
        payload.splice(..0, format!("{}\n{}\n", self.title(), digest(&payload)).into_bytes());
        payload
    }

    pub fn open(self, file: &[u8]) -> Result<&[u8], Unreadable> {
        let mut parts = file.splitn(3, |&byte| byte == b'\n');
        self.check(&String::from_utf8_lossy(parts.next().unwrap_or_default()))?;
        match (parts.next(), parts.next()) {
            (Some(checksum), Some(payload)) if checksum == digest(payload).as_bytes() => {
                Ok(payload)
            }
            _ => Err(Unreadable::Damaged("its checksum is wrong".to_owned())),
        }
    }
}

impl Unreadable {
    /// The sentence for a user, with the `remedy` for a damaged file.
    pub fn explain(&self, file: &std::path::Path, remedy: &str) -> String {
        let file = file.display();
        match self {
            Self::Damaged(how) => format!("{file} is damaged: {how}; {remedy}"),
            Self::Newer(version) => format!(
                "{file} is in format {version}, from a newer ridgebook; upgrade, or delete the file"
            ),
        }
    }
}
