//! The steps of a fit to directions, told in degrees and kilometres.

use ndarray::ArrayView2;

use super::{Exec, Observer, Progress};
use crate::data::places::{SQUARED_CHORD, in_degrees};

struct OnTheGlobe<'g>(&'g dyn Observer);

impl Observer for OnTheGlobe<'_> {
    fn interrupted(&self) -> bool {
        self.0.interrupted()
    }

    fn plan(&self, route: std::fmt::Arguments<'_>) {
        self.0.plan(route);
    }

    fn progress(&self, mut step: Progress) {
        if let Progress::Iteration { inertia, .. }
        | Progress::Searching { inertia, .. }
        | Progress::Finished { inertia, .. } = &mut step
        {
            *inertia *= SQUARED_CHORD;
        }
        self.0.progress(step);
    }

    fn wants_every_step(&self) -> bool {
        self.0.wants_every_step()
    }

    fn wants_centers(&self) -> bool {
        self.0.wants_centers()
    }

    fn centers(&self, centers: ArrayView2<'_, f64>) {
        self.0.centers(in_degrees(&centers.into()).view());
    }
}

impl Exec<'_> {
    pub(crate) fn on_the_globe<R>(&self, fit: impl FnOnce(&Exec) -> R) -> R {
        let observer = self.observer.map(OnTheGlobe);
        let observer = observer.as_ref().map(|own| own as &dyn Observer);
        fit(&Exec { observer, polled: self.polled.clone(), ..*self })
    }
}
