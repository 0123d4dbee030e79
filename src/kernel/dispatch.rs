//! Choosing the instruction set at run time.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;

use crate::Error;

/// An instruction set that this CPU can run, and the screens in use. All give the same results.
#[derive(Debug, Clone, Copy)]
pub struct Kernel {
    pub(crate) path: Path,
    /// A bit for each [`Screen`] that is switched off.
    unused: u16,
}

/// A faster way to the same labels, which a benchmark can switch off to measure its gain.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Screen {
    Axis,
    Boxes,
    Coarse,
    Codebook,
    FewCenters,
    Groups,
    PanelCache,
    Pruned,
    Regions,
}

/// In the order of [`Screen`].
const SCREENS: [&str; 9] = [
    "axis",
    "boxes",
    "coarse",
    "codebook",
    "few-centers",
    "groups",
    "panel-cache",
    "pruned",
    "regions",
];

#[derive(Debug, Clone, Copy)]
pub(crate) enum Path {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Portable(fearless_simd::Fallback),
}

impl Kernel {
    /// The paths that this CPU can run, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let paths = [
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx512().map(Path::Avx512),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Path::Avx2),
            #[cfg(target_arch = "aarch64")]
            Level::new().as_neon().map(Path::Neon),
            Some(Path::Portable(fearless_simd::Fallback::new())),
        ];
        paths.into_iter().flatten().map(|path| Self { path, unused: 0 })
    }

    /// The fastest path that this CPU can run.
    pub fn best() -> Self {
        Self::available().next().expect("the portable path is always available")
    }

    /// The same path with one screen switched off, for a benchmark. The error lists their names.
    pub fn without(self, screen: &str) -> Result<Self, Error> {
        let unknown = || Error::Kernel { asked: screen.to_owned(), available: SCREENS.join(", ") };
        let bit = SCREENS.iter().position(|&name| name == screen).ok_or_else(unknown)?;
        Ok(Self { unused: self.unused | 1 << bit, ..self })
    }

    pub(crate) fn uses(self, screen: Screen) -> bool {
        self.unused >> screen as u16 & 1 == 0
    }

    /// `"avx512"`, `"avx2"`, `"neon"` or `"portable"`.
    pub fn name(self) -> &'static str {
        match self.path {
            #[cfg(target_arch = "x86_64")]
            Path::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Path::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Path::Neon(_) => "neon",
            Path::Portable(_) => "portable",
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Kernel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::available().find(|kernel| kernel.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let available = Self::available().map(Self::name).collect::<Vec<_>>().join(", ");
            Error::Kernel { asked: name.to_owned(), available }
        })
    }
}

/// Compiles `$body` once for each path, with `$simd` bound to its token, and runs one of them.
macro_rules! simd {
    (@run $token:ident, $body:expr) => {
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $body)
    };
    ($kernel:expr, $simd:ident => $body:expr) => {
        match $kernel.path {
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Path::Avx512($simd) => $crate::kernel::simd!(@run $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Path::Avx2($simd) => $crate::kernel::simd!(@run $simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::kernel::Path::Neon($simd) => $crate::kernel::simd!(@run $simd, $body),
            $crate::kernel::Path::Portable($simd) => $crate::kernel::simd!(@run $simd, $body),
        }
    };
}
pub(crate) use simd;
