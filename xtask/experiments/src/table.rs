//! A table of our figures beside the published ones, as Markdown and as CSV.

use anyhow::Result;

/// One cell. A published figure with none of ours is quoted.
#[derive(Clone, Default)]
pub(crate) struct Entry {
    /// One for each fold.
    pub(crate) ours: Vec<f64>,
    pub(crate) published: Option<f64>,
    /// The charts that we found, and that the paper did.
    pub(crate) charts: Option<(f64, f64)>,
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(crate) fn deviation(values: &[f64]) -> Option<f64> {
    let squares: f64 = values.iter().map(|x| (x - mean(values)).powi(2)).sum();
    (values.len() > 1).then(|| (squares / (values.len() - 1) as f64).sqrt())
}

impl Entry {
    /// NaN stands for a figure that was not published.
    pub(crate) fn new(ours: Vec<f64>, published: f64) -> Self {
        Self { ours, published: Some(published).filter(|figure| !figure.is_nan()), charts: None }
    }

    pub(crate) fn quoted(published: f64) -> Self {
        Self::new(Vec::new(), published)
    }

    pub(crate) fn unpublished(ours: Vec<f64>) -> Self {
        Self::new(ours, f64::NAN)
    }

    pub(crate) fn mean(&self) -> Option<f64> {
        (!self.ours.is_empty()).then(|| mean(&self.ours))
    }

    fn text(&self) -> String {
        let parts = [
            self.mean().map(|mean| format!("{mean:.2}")),
            deviation(&self.ours).map(|deviation| format!("± {deviation:.2}")),
            self.published.map(|figure| format!("({figure:.2})")),
            self.charts.map(|(ours, theirs)| format!("#{ours} ({theirs})")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

pub(crate) struct Table {
    pub(crate) title: String,
    /// That of the rows' names first.
    pub(crate) headings: Vec<String>,
    pub(crate) rows: Vec<(String, Vec<Entry>)>,
}

impl Table {
    pub(crate) fn new(
        title: impl Into<String>,
        headings: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            title: title.into(),
            headings: headings.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    pub(crate) fn to_markdown(&self) -> String {
        let mark = |name: &str, entries: &mut dyn Iterator<Item = &Entry>| {
            let (computed, published) = entries.fold((false, false), |seen, entry| {
                (seen.0 || !entry.ours.is_empty(), seen.1 || entry.published.is_some())
            });
            if published && !computed { format!("{name}, quoted") } else { name.to_owned() }
        };
        let column = |(at, name): (usize, &String)| {
            mark(name, &mut self.rows.iter().filter_map(|row| row.1.get(at.checked_sub(1)?)))
        };
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let row = |(name, entries): &(String, Vec<Entry>)| {
            let cells =
                (1..self.headings.len()).map(|at| entries.get(at - 1).map_or_default(Entry::text));
            line([mark(name, &mut entries.iter())].into_iter().chain(cells).collect())
        };
        let head = line(self.headings.iter().enumerate().map(column).collect());
        format!(
            "### {}\n\n{head}|{}\n{}\n",
            self.title,
            "---|".repeat(self.headings.len()),
            self.rows.iter().map(row).collect::<String>()
        )
    }
}

pub(crate) fn to_csv(tables: &[Table]) -> Result<Vec<u8>> {
    let mut out = csv::Writer::from_writer(Vec::new());
    out.write_record([
        "table",
        "row",
        "column",
        "ours",
        "deviation",
        "folds",
        "published",
        "charts",
        "published_charts",
    ])?;
    for table in tables {
        for (row, entries) in &table.rows {
            for (column, entry) in table.headings[1..]
                .iter()
                .zip(entries)
                .filter(|(_, entry)| !entry.text().is_empty())
            {
                let (charts, published_charts) = entry.charts.unzip();
                let figures = (
                    entry.mean(),
                    deviation(&entry.ours),
                    entry.ours.len(),
                    entry.published,
                    charts,
                    published_charts,
                );
                out.serialize((&table.title, row, column, figures))?;
            }
        }
    }
    Ok(out.into_inner()?)
}
