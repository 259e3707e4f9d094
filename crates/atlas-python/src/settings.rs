//! Python's keywords as the libraries' settings. One that is absent or `None` keeps its default.

use atlas_core::{AtlasParams, NeighbourGraph, Recipe, Scale};
use atlas_io::Features;
use atlas_kernel::{ClassWeight, ClassifierParams, KernelParams, Method, Weights};
use atlas_model::ModelParams;
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{in_keywords, raise};

#[derive(FromPyObject)]
pub(crate) struct Settings<'py>(Bound<'py, PyDict>);

impl<'py> Settings<'py> {
    pub(crate) fn py(&self) -> Python<'py> {
        self.0.py()
    }

    fn given(&self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(self.0.get_item(name)?.filter(|value| !value.is_none()))
    }

    fn convert<T>(
        &self,
        name: &str,
        allowed: &str,
        convert: impl FnOnce(&Bound<'py, PyAny>) -> Option<T>,
    ) -> PyResult<Option<T>> {
        let refuse =
            |value| PyValueError::new_err(format!("{name} is {value:?}; it must be {allowed}"));
        self.given(name)?.map(|value| convert(&value).ok_or_else(|| refuse(value))).transpose()
    }

    pub(crate) fn get<T: FromPyObjectOwned<'py>>(
        &self,
        name: &str,
        allowed: &str,
    ) -> PyResult<Option<T>> {
        self.convert(name, allowed, |value| value.extract().ok())
    }

    pub(crate) fn count(&self, name: &str) -> PyResult<Option<usize>> {
        self.get(name, "a whole number that is not negative")
    }

    pub(crate) fn number(&self, name: &str) -> PyResult<Option<f64>> {
        self.get(name, "a number")
    }

    pub(crate) fn flag(&self, name: &str) -> PyResult<bool> {
        self.given(name)?.map_or(Ok(false), |value| value.is_truthy())
    }

    pub(crate) fn is(&self, name: &str, word: &str) -> PyResult<bool> {
        Ok(self
            .given(name)?
            .is_some_and(|value| value.extract::<String>().is_ok_and(|text| text == word)))
    }

    pub(crate) fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> PyResult<Option<T>> {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        self.convert(name, &format!("one of {names:?}"), |value| {
            let word: String = value.extract().ok()?;
            choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1)
        })
    }

    /// Raises each as a warning. Work off the caller's thread has a `warn` that passes them to it.
    pub(crate) fn warn(&self, warnings: impl IntoIterator<Item = impl ToString>) -> PyResult<()> {
        for warning in warnings {
            let message = in_keywords(&warning.to_string());
            match self.given("warn")? {
                Some(warn) => warn.call1((message,))?,
                None => self
                    .py()
                    .import("warnings")?
                    .call_method1("warn", (message, self.py().None(), 2))?,
            };
        }
        Ok(())
    }

    pub(crate) fn seed(&self) -> PyResult<u64> {
        Ok(self
            .get("random_state", "a whole number that is not negative, or a generator")?
            .unwrap_or_default())
    }

    pub(crate) fn recipe(&self) -> PyResult<Recipe> {
        Ok(self
            .choice("recipe", &[("auto", Recipe::Auto), ("paper", Recipe::Paper)])?
            .unwrap_or_default())
    }

    /// The `count` columns that are left once the empty ones are out.
    pub(crate) fn features(&self, count: usize) -> PyResult<Features> {
        let empty: Vec<usize> = self.get("empty_columns", "positions")?.unwrap_or_default();
        let unnamed = || Features::unnamed(count + empty.len());
        let all = self.get("columns", "names")?.map_or_else(unnamed, Features::named);
        Ok(all.retain(|at| empty.binary_search(&at).is_err()))
    }

    pub(crate) fn model(&self) -> PyResult<ModelParams> {
        let scales = [("auto", Scale::Auto), ("none", Scale::None), ("standard", Scale::Standard)];
        let mut atlas = AtlasParams::new()
            .dim(self.count("chart_dim")?)
            .neighbours(self.count("n_neighbors")?)
            .chart_cost(self.number("chart_cost")?)
            .smoothness(self.number("smoothness")?.unwrap_or_default())
            .smoothness_neighbours(self.count("smoothness_neighbors")?)
            .proposals(self.count("proposals")?)
            .spare_axes(self.count("spare_axes")?)
            .scale(self.choice("scale", &scales)?.unwrap_or_default())
            .recipe(self.recipe()?)
            .exhaustive(self.flag("exhaustive")?)
            .max_rounds(self.count("max_rounds")?)
            .tolerance(self.number("tolerance")?)
            .seed(self.seed()?);
        if let Some(graph) = self.given("graph")? {
            atlas = atlas.graph(neighbour_graph(&graph)?);
        }
        Ok(ModelParams { atlas, reduce: self.count("reduce")? })
    }

    pub(crate) fn kernel(&self) -> PyResult<KernelParams> {
        Ok(KernelParams::new()
            .weights(
                self.choice("weights", &Weights::ALL.map(|weights| (weights.name(), weights)))?,
            )
            .nearest_charts(self.count("nearest_charts")?)
            .axes(self.count("axes")?)
            .whitening(self.number("whitening")?)
            .gamma(
                self.get(
                    "gamma",
                    "a length, or None to have it chosen; it is not the gamma of SVC",
                )?,
            )
            .sigma(self.number("sigma")?))
    }

    pub(crate) fn classifier(&self) -> PyResult<ClassifierParams> {
        let mut methods = vec![("auto", None)];
        methods.extend(Method::ALL.map(|method| (method.name(), Some(method))));
        let class_weight = if self.is("class_weight", "balanced")? {
            Some(ClassWeight::Balanced)
        } else {
            self.get("class_weight", "\"balanced\" or a dict of numbers")?.map(ClassWeight::Given)
        };
        Ok(ClassifierParams::new()
            .method(self.choice("method", &methods)?.flatten())
            .kernel(self.kernel()?)
            .cost(self.number("C")?)
            .class_weight(class_weight)
            .max_sweeps(self.count("max_sweeps")?)
            .seed(self.seed()?))
    }
}

/// From the start of each row's list, and all the lists in one.
fn neighbour_graph(graph: &Bound<'_, PyAny>) -> PyResult<NeighbourGraph> {
    let (starts, targets): (PyReadonlyArray1<usize>, PyReadonlyArray1<u32>) = graph.extract()?;
    let targets = targets.as_slice()?;
    let list = |ends: &[usize]| targets.get(ends[0]..ends[1]).unwrap_or_default().iter().copied();
    NeighbourGraph::from_lists(starts.as_slice()?.windows(2).map(list)).map_err(raise)
}
