//! Places on the globe as directions from its centre.
//!
//! The chord between two places grows with the great-circle distance, and half its square is the
//! cosine distance of their directions. So under the cosine, directions get the labels of the
//! haversine, and the centres that minimise the squared chord. No meridian or pole is special.

use super::{Dataset, Storage};
use crate::exec::{block_rows, table_bytes};
use crate::kernel::{Points, Rows, Values};
use crate::{Error, Exec, Result};

/// The Earth's mean radius in kilometres.
const RADIUS: f64 = 6371.0088;
/// The squared chord in km², over the cosine distance.
pub const SQUARED_CHORD: f64 = 2.0 * RADIUS * RADIUS;
const ROW_WORK: usize = 1500;

/// A unit vector for each row of latitude and longitude.
pub struct Places(Points);

impl Places {
    /// `name` is that of the argument which holds the rows.
    pub fn new(data: &Dataset, name: &'static str, exec: &Exec) -> Result<Self> {
        if data.is_sparse() {
            return Err(Error::NeedsDense { method: "the haversine" });
        }
        if data.columns() != 2 {
            return Err(Error::NotPlaces { name, columns: data.columns() });
        }
        data.check(exec)?;
        exec.require(table_bytes(data.rows(), 3, 8))?;
        let (mut directions, size) =
            (Points::zeros(data.rows(), 3), block_rows(data.rows(), ROW_WORK));
        let blocks = directions.runs_mut(size).enumerate();
        let checks = exec.map(data.rows() * ROW_WORK, blocks, |(block, directions)| {
            let mut place = [0.0; 2];
            for (row, out) in (block * size..).zip(directions.as_chunks_mut().0) {
                data.read(row, &mut place);
                let [latitude, longitude] = place;
                if latitude.abs() > 90.0 || longitude.abs() > 180.0 {
                    return Err(Error::OffTheGlobe { name, row, latitude, longitude });
                }
                *out = direction_of(place);
            }
            Ok(())
        })?;
        checks.into_iter().collect::<Result<()>>().map(|()| Self(directions))
    }

    /// The directions, with the weights of the rows that they came from.
    pub fn data<'a>(&'a self, source: &Dataset<'a>) -> Dataset<'a> {
        let storage = Storage::Dense(Values::Double(Rows::new(self.0.as_slice(), 3)));
        Dataset { storage, columns: 3, ..*source }
    }

    pub fn into_points(self) -> Points {
        self.0
    }
}

/// The unit vector of a latitude and a longitude in degrees.
pub fn direction_of([latitude, longitude]: [f64; 2]) -> [f64; 3] {
    let ((height, width), (sine, cosine)) = (sin_cos(latitude), sin_cos(longitude));
    [width * cosine, width * sine, height]
}

/// Right angles are taken off first, so that 180° equals -180°, and a pole has no longitude.
fn sin_cos(degrees: f64) -> (f64, f64) {
    let quarters = (degrees / 90.0).round();
    let (sine, cosine) = (degrees - 90.0 * quarters).to_radians().sin_cos();
    match quarters as i32 & 3 {
        0 => (sine, cosine),
        1 => (cosine, -sine),
        2 => (-sine, -cosine),
        _ => (-cosine, sine),
    }
}

/// The latitude and longitude in degrees of a direction of any length.
pub fn place_of([x, y, z]: [f64; 3]) -> [f64; 2] {
    [z.atan2(x.hypot(y)), y.atan2(x)].map(f64::to_degrees)
}

/// The latitude and longitude of each direction.
pub fn in_degrees(directions: &Points) -> Points {
    let mut places = Points::empty(2);
    directions.iter().for_each(|own| places.push(&place_of([own[0], own[1], own[2]])));
    places
}

/// The directions of places that are known to be on the globe.
pub fn as_directions(places: &Points) -> Points {
    let mut directions = Points::empty(3);
    places.iter().for_each(|own| directions.push(&direction_of([own[0], own[1]])));
    directions
}

/// The angle over a chord of the unit sphere.
pub fn arc(chord: f64) -> f64 {
    2.0 * (chord / 2.0).min(1.0).asin()
}

/// The great-circle distance over a chord of the unit sphere.
pub fn kilometres(chord: f64) -> f64 {
    RADIUS * arc(chord)
}

pub fn refuse_factors(column_factors: Option<&[f64]>) -> Result<()> {
    column_factors.map_or(Ok(()), |_| Err(Error::ScaledPlaces))
}
