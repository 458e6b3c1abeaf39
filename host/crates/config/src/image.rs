//! Image references, and patterns over them.
//!
//! Both are parsed as the engine parses them, and compared component by component. Compared as plain text,
//! `redis:7*` would also match `redis:7000/x`, an image on the host `redis`, and `redis:7@sha256:…`, in which the
//! engine ignores the tag.

use std::fmt;
use std::str::FromStr;

use tapgate_diagnostics::Diagnostic;

use crate::error_codes::INVALID_IMAGE;
use crate::path_pattern::matches_wildcard;

const DOCKER_HUB: &str = "docker.io";

/// One image. Every equivalent reference parses to the same value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ImageRef {
    pub registry: String,
    /// Without Docker Hub's `library/`.
    pub path: String,
    pub version: ImageVersion,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ImageVersion {
    Tag(String),
    Digest(String),
}

/// A reference in which `*` matches any characters of the registry, the path or the tag.
///
/// Without a tag it means `latest`, or any version when it ends in `*`. `*` alone is every image.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImagePattern {
    parts: ImageRef,
    /// The tag written before a digest.
    pinned_tag: Option<String>,
}

impl FromStr for ImagePattern {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let (tagged_name, digest) =
            text.split_once('@').map_or((text, None), |(tagged_name, digest)| (tagged_name, Some(digest)));
        let (name, tag) = match tagged_name.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
            _ => (tagged_name, None),
        };
        let (registry, path) = match name.split_once('/') {
            _ if text == "*" => ("*", name),
            Some(("index.docker.io", path)) => (DOCKER_HUB, path),
            Some((host, path)) if host.contains(['.', ':']) || host == "localhost" => (host, path),
            _ => (DOCKER_HUB, name),
        };
        let path = path.strip_prefix("library/").filter(|_| registry == DOCKER_HUB).map_or(path, |official| {
            // `library/*` matches only official images, so it must not become `*`.
            if official.contains(['/', '*']) { path } else { official }
        });

        let has_valid_characters = |part: &str, extra: &str| {
            !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '*' || extra.contains(c))
        };
        let is_component = |part: &str| has_valid_characters(part, "._-") && !part.starts_with(['.', '-']);
        let is_sha256 = |hex: &str| hex.len() == 64 && hex.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'));
        if text.len() > 512
            || !has_valid_characters(registry, ".-:[]")
            || registry.starts_with(['.', '-', ':'])
            || !path.split('/').all(is_component)
            || path.contains(char::is_uppercase)
            || !tag.is_none_or(is_component)
            || !digest.is_none_or(|digest| digest.strip_prefix("sha256:").is_some_and(is_sha256))
        {
            let examples = "\"redis:7\", \"ghcr.io/org/app:1.2\" or \"redis@sha256:…\"";
            let error = Diagnostic::new(INVALID_IMAGE, format!("`{text}` is not an image reference"));
            return Err(error.with_help(format!("write it in lower case, like {examples}")));
        }
        if name == "sha256" || is_sha256(name) {
            let error = Diagnostic::new(INVALID_IMAGE, format!("`{text}` is an image id"));
            return Err(error.with_help("give the image a name with `docker tag`"));
        }

        let version = match (digest, tag) {
            (Some(digest), _) => ImageVersion::Digest(digest.into()),
            (None, Some(tag)) => ImageVersion::Tag(tag.into()),
            (None, None) => ImageVersion::Tag(if path.ends_with('*') { "*" } else { "latest" }.into()),
        };
        Ok(Self {
            parts: ImageRef { registry: registry.to_ascii_lowercase(), path: path.into(), version },
            pinned_tag: digest.and(tag).map(Into::into),
        })
    }
}

impl FromStr for ImageRef {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        if text.contains('*') {
            return Err(Diagnostic::new(INVALID_IMAGE, format!("`{text}` is a pattern")).with_help("name one image"));
        }
        Ok(text.parse::<ImagePattern>()?.parts)
    }
}

impl ImagePattern {
    pub fn matches_image(&self, image: &ImageRef) -> bool {
        let matches_version = match (&self.parts.version, &image.version) {
            (ImageVersion::Tag(pattern), ImageVersion::Tag(tag)) => matches_glob(pattern, tag),
            (ImageVersion::Tag(pattern), ImageVersion::Digest(_)) => pattern == "*",
            (pinned, version) => pinned == version,
        };
        matches_version && self.matches_repository(image)
    }

    /// Returns whether this pattern matches every image that `other` matches. It may give a false negative.
    pub fn covers_pattern(&self, other: &Self) -> bool {
        // A `*` in `other` is treated as a literal character, which only a `*` in this pattern matches.
        self.matches_image(&other.parts)
    }

    /// Returns whether the pattern matches more than one image.
    pub fn is_wildcard(&self) -> bool {
        self.parts.to_string().contains('*')
    }

    /// Returns `image` with the digest that a pattern such as `redis:7@sha256:…` assigns to `redis:7`.
    pub fn pin_image(&self, image: &ImageRef) -> Option<ImageRef> {
        let tag = self.pinned_tag.as_deref().unwrap_or("latest");
        let is_pinned = matches!(self.parts.version, ImageVersion::Digest(_))
            && matches!(&image.version, ImageVersion::Tag(image_tag) if image_tag == tag)
            && self.matches_repository(image);
        is_pinned.then(|| ImageRef { version: self.parts.version.clone(), ..image.clone() })
    }

    fn matches_repository(&self, image: &ImageRef) -> bool {
        let path = &self.parts.path;
        let is_official = image.registry == DOCKER_HUB && !image.path.contains(['/', '*']);
        matches_glob(&self.parts.registry, &image.registry)
            && (matches_glob(path, &image.path)
                || (is_official && path.strip_prefix("library/").is_some_and(|path| matches_glob(path, &image.path))))
    }
}

impl ImageRef {
    /// Returns the fully qualified name, which an engine can neither resolve in another registry nor read as an id.
    pub fn to_qualified_name(&self) -> String {
        match self.registry.as_str() {
            DOCKER_HUB if self.path.contains('/') => format!("{DOCKER_HUB}/{}{}", self.path, self.version),
            DOCKER_HUB => format!("{DOCKER_HUB}/library/{}{}", self.path, self.version),
            _ => self.to_string(),
        }
    }

    pub fn is_on_docker_hub(&self) -> bool {
        self.registry == DOCKER_HUB
    }
}

impl fmt::Display for ImageRef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let starts_with_host_name =
            self.path.split_once('/').is_some_and(|(first, _)| first.contains('.') || first == "localhost");
        if self.registry != DOCKER_HUB || starts_with_host_name {
            write!(formatter, "{}/", self.registry)?;
        }
        write!(formatter, "{}{}", self.path, self.version)
    }
}

impl fmt::Display for ImageVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tag(tag) => write!(formatter, ":{tag}"),
            Self::Digest(digest) => write!(formatter, "@{digest}"),
        }
    }
}

fn matches_glob(pattern: &str, text: &str) -> bool {
    matches_wildcard(pattern.as_bytes(), text.as_bytes(), |byte| *byte == b'*', |a, b| a == b)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand_digests(text: &str) -> String {
        text.replace("@A", &format!("@sha256:{}", "a".repeat(64))).replace("@B", &format!("@sha256:{}", "b".repeat(64)))
    }

    fn parse_pattern(text: &str) -> ImagePattern {
        expand_digests(text).parse().unwrap()
    }

    fn parse_image(text: &str) -> ImageRef {
        expand_digests(text).parse().unwrap()
    }

    #[test]
    fn pattern_matches_by_component() {
        for (granted, requested, matches) in [
            ("redis:7*", "redis:7.2-alpine", true),
            ("redis:7*", "index.docker.io/library/redis:7", true),
            ("docker.io/library/redis:7*", "redis:7", true),
            ("redis:7*", "redis", false),
            ("redis:7*", "redis:7000/other", false),
            ("redis:7*", "redis:7@A", false),
            ("redis:7*", "ghcr.io/redis:7", false),
            ("redis", "redis:latest", true),
            ("redis", "redis:7", false),
            ("redis:*", "redis@A", true),
            ("redis*", "redis.example.org/x", false),
            ("redis@A", "redis:7@A", true),
            ("redis@A", "redis@B", false),
            ("redis:7@A", "redis:7", false),
            ("agents/*", "agents/claude:2", true),
            ("agents/*", "agents.example.org/claude", false),
            ("library/*", "redis:7", true),
            ("library/*", "someone/redis:7", false),
            ("*.example.org/app:*", "eu.example.org/app:1", true),
            ("*.example.org/app:*", "other.org/x.example.org/app:1", false),
            ("127.0.0.1:*/app", "127.0.0.1:5000/app", true),
            ("*", "ghcr.io/a/b@A", true),
        ] {
            assert_eq!(
                parse_pattern(granted).matches_image(&parse_image(requested)),
                matches,
                "{granted} against {requested}"
            );
        }
    }

    #[test]
    fn a_pattern_covers_only_narrower_ones() {
        for (wide, narrow) in [
            ("redis:*", "redis:7*"),
            ("redis:7*", "redis:7.2"),
            ("*", "a/*"),
            ("redis:*", "redis@A"),
            ("*:*", "library/*"),
        ] {
            assert!(parse_pattern(wide).covers_pattern(&parse_pattern(narrow)), "{wide} covers {narrow}");
            assert!(!parse_pattern(narrow).covers_pattern(&parse_pattern(wide)), "{narrow} does not cover {wide}");
        }
    }

    #[test]
    fn a_pinned_tag_resolves_to_its_digest() {
        assert_eq!(parse_pattern("redis:7@A").pin_image(&parse_image("redis:7")), Some(parse_image("redis@A")));
        assert_eq!(parse_pattern("redis:7@A").pin_image(&parse_image("redis:6")), None);
        assert_eq!(parse_pattern("redis:7").pin_image(&parse_image("redis:7")), None);
    }

    #[test]
    fn invalid_reference_is_rejected() {
        let id = "a".repeat(64);
        for text in
            ["", "Redis", "redis:", "a//b", "../containers/x", "a?b=c", "sha256:abc", &id, "redis@sha256:ab", "r*"]
        {
            assert!(text.parse::<ImageRef>().is_err(), "{text}");
        }
        assert_eq!(parse_image("redis").to_qualified_name(), "docker.io/library/redis:latest");
        assert_eq!(parse_image("docker.io/a.b/c").to_string(), "docker.io/a.b/c:latest");
    }
}
