//! Natural breaks (Fisher, 1958; Jenks, 1967): k-means in one column, told by its edges.

use crate::fit::driver::check_limits;
use crate::fit::line::{Center, intervals};
use crate::{Dataset, Error, Exec, Result};

/// The least value, and then the largest of each class, for the classes of least squared error.
/// With fewer distinct values than `classes`, each is a class.
pub fn natural_breaks(data: &Dataset, classes: usize, exec: &Exec) -> Result<Vec<f64>> {
    check_limits(&[("n_classes", classes)], &[])?;
    if data.columns() != 1 {
        return Err(Error::ColumnCount { found: data.columns(), expected: 1 });
    }
    data.check(exec)?;
    let found = intervals(data, classes, Center::Mean, exec)?;
    Ok(std::iter::once(found[0].least).chain(found.iter().map(|class| class.largest)).collect())
}
