//! The words by which people label a summary row.

use std::collections::HashMap;
use std::sync::LazyLock;

/// What a label says that its row holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LabelKind {
    Total,
    Mean,
    /// A statistic that running sums cannot check.
    Statistic,
    /// The same, by a name that may as well be a state, an element or a person's initials.
    Vague,
}

const WORDS: [(LabelKind, &str); 4] = [
    (
        LabelKind::Total,
        "total totals subtotal subtotals grandtotal sum sums overall all totaal subtotaal \
         eindtotaal totale subtotale totales totais totaux totalt somme somma soma suma summa summe \
         zwischensumme gesamtsumme gesamt insgesamt ergebnis gesamtergebnis teilergebnis delsumma \
         yhteensä razem ogółem celkem spolu összesen ukupno toplam jumlah tổng итого итог всего \
         сумма разом σύνολο σ ∑ المجموع 合計 合计 小計 小计 総計 总计 總計 集計 汇总 합계 소계 총계",
    ),
    (
        LabelKind::Mean,
        "mean means average averages avg mittelwert durchschnitt mittel moyenne media média \
         promedio gemiddelde medel medelvärde gjennomsnitt gennemsnit keskiarvo średnia průměr \
         átlag ortalama среднее ø 平均 平均值 평균",
    ),
    (
        LabelKind::Statistic,
        "median stdev stddev standarddeviation stderr standarderror variance stabw stdabw \
         standardabweichung standardfehler varianz écarttype ecarttype médiane desviaciónestándar \
         desviacióntípica desvest mediana varianza desviopadrão deviazionestandard devst \
         standaarddeviatie standaardafwijking standardavvikelse standardavvik keskihajonta \
         odchyleniestandardowe стандартноеотклонение медиана 標準偏差 标准差 표준편차",
    ),
    (
        LabelKind::Vague,
        "n count sd std se sem cv rsd var min max minimum maximum range iqr mode ci",
    ),
];

static KINDS: LazyLock<HashMap<&str, LabelKind>> = LazyLock::new(|| {
    let words = WORDS.iter().flat_map(|&(kind, words)| words.split(' ').map(move |w| (w, kind)));
    words.collect()
});

/// A cell that holds one of the words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Label {
    pub word: &'static str,
    pub kind: LabelKind,
    /// Whether the cell holds nothing else, but for marks and brackets: `Std. dev. (n=6):`.
    pub is_alone: bool,
}

impl Label {
    pub fn of(cell: &str) -> Option<Self> {
        if cell.len() > 80
            || cell.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic())
        {
            return None;
        }
        let cell = cell.to_lowercase();
        let is_letter = |c: char| c.is_alphanumeric() || c == '∑';
        let find = |word: &str, is_alone| {
            let (&word, &kind) = KINDS.get_key_value(word)?;
            (is_alone || kind <= LabelKind::Mean).then_some(Self { word, kind, is_alone })
        };
        let name = cell.trim_start_matches("95%").split(['(', '±']).next().unwrap_or_default();
        find(&name.replace(|c| !is_letter(c), ""), true)
            .or_else(|| cell.split(|c| !is_letter(c)).find_map(|word| find(word, false)))
    }

    /// Whether nothing but a summary is likely to be called so. `All` and `Media` may be anything.
    pub fn is_clear(self) -> bool {
        const COMMON: [&str; 6] = ["all", "media", "soma", "mittel", "σ", "ø"];
        self.is_alone && self.kind != LabelKind::Vague && !COMMON.contains(&self.word)
    }
}
