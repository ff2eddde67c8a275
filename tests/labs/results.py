"""For each lab: a result of its "Show as code" program, and the same result as the lab has it."""

import numpy as np


def weights(code, lab):
    return code.model.coefs_[0], lab.model.coefs_[0]


def race(code, lab):
    last = lab.results[
        min(lab.values.n, len(lab.known)), len(lab.methods) - 1, code.results.method[0]
    ]
    return code.results.accuracy[0], last.accuracy[0]


def cotraining(code, lab):
    name = {"balanced": "balanced rule", "paper": "paper's rule", "self": "self-training"}
    return [state.accuracy for state in code.rounds], lab.curves[name[lab.values.rule]]


def search(code, lab):
    shown = [
        row for row, name in zip(code.hits.rows, code.hits.names, strict=True) if name != lab.name
    ]
    return shown[: len(lab.shown)], lab.shown.rows


def similarity(code, lab):
    outputs = code.model.transform(lab.shown.X[:5])
    shown = lab.distances(lab.values.joint, lab.values.weight_decay, lab.values.n_labels)
    return np.linalg.norm(outputs - outputs[0], axis=1), shown["outputs"][0, :5]


RESULTS = {
    "DrawLab": lambda code, lab: (code.p, lab.classifier.predict_proba(code.x)),
    "TrainingLab": weights,
    "CodeMapLab": lambda code, lab: (
        code.image,
        lab.trained(lab.values.kind, 2).inverse_transform([lab.h]),
    ),
    "MorphLab": lambda code, lab: (
        code.h,
        lab.trained(lab.values.kind, lab.values.n_hidden).transform(lab.offered.X[lab.ends]),
    ),
    "SparseLab": weights,
    "EdgeLab": weights,
    "StackLab": weights,
    "LabelsLab": lambda code, lab: (code.accuracy[1], [ys[0] for _, ys in lab.curves.values()]),
    "FusionLab": lambda code, lab: (
        code.svm.predict(code.model.transform(code.unseen.X)),
        lab.predicted,
    ),
    "MapsLab": lambda code, lab: (code.points, lab.mapped("Isomap", lab.values.n_neighbors)[0]),
    "DimensionLab": race,
    "SoftmaxLab": lambda code, lab: (code.model.coef_, lab.model.coef_),
    "LikenessLab": similarity,
    "TimeLab": race,
    "BoundaryLab": lambda code, lab: (
        code.model.class_scores(lab.X),
        lab.model.class_scores(lab.X),
    ),
    "ScaleLab": lambda code, lab: (code.left_out, lab.model.fit(lab.X, lab.few.y).left_out_scores_),
    "FarLab": lambda code, lab: (code.wavelet.dual_coef_, lab.models[1].dual_coef_),
    "SearchLab": search,
    "SizesLab": lambda code, lab: (code.results.accuracy[:5], lab.tables[0].accuracy),
    "CoTrainingLab": cotraining,
    "ResponseLab": lambda code, lab: (
        code.first[0],
        lab.fitted(*vars(lab.values).values())[1][0][lab.chosen],
    ),
    "GridLab": lambda code, lab: (code.accuracy, lab.accuracy(lab.values.grid, lab.fuse)),
    "LabellingLab": lambda code, lab: (code.table.confidence, lab.clicks.P.max(axis=1)),
    "RepairLab": lambda code, lab: (code.repaired, lab.repaired),
    "OddLab": lambda code, lab: ([*code.auc.values()], [*lab.auc.values()]),
    "PriorLab": weights,
    "CollapseLab": weights,
    "ContrastiveLab": weights,
    "SuperpositionLab": weights,
    "FeatureLab": lambda code, lab: (code.h, lab.h),
    "TrialLab": lambda code, lab: (code.finding.evidence.difference, lab.found.evidence.difference),
    "Workbench": lambda code, lab: (code.run_now(), lab.pin("A").now.right.mean()),
    "FalseWinLab": lambda code, lab: (code.leads(code.results).mean(), lab.evidence.difference[0]),
}
