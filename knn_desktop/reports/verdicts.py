"""Pictures that state their own result: the probe's answer and the score."""

from dataclasses import replace

from knn_desktop.engine.data.samples import SCORED_ROWS
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.figures.captions import ProjectionScores, projection_scores
from knn_desktop.figures.scene import Comparison, Scene
from knn_desktop.reports.sentences import vote_sentence, vote_support, vote_verdict
from knn_desktop.wording import capitalized


def with_verdict(picture: Scene | Comparison, progress: Progress = no_progress) -> Scene | Comparison:
    """The picture with a headline, or with one for each panel."""
    if isinstance(picture, Scene):
        scores, verdict = projection_scores(picture.projection, progress, SCORED_ROWS), _verdict(picture)
        if verdict:
            return replace(picture, headline=f"{verdict}\n{vote_and_score(picture, scores)}")
        return replace(picture, headline=vote_and_score(picture, scores).removesuffix("."))
    # As in the window: if any panel balances the classes, all go by balanced accuracy.
    is_balanced, scenes = any(scene.projection.model.settings.balance for scene in picture.scenes), []
    for scene in picture.scenes:
        scores = projection_scores(scene.projection, progress, SCORED_ROWS)
        score = (scores.as_balanced() if is_balanced else scores).brief if scores else ""
        scenes.append(replace(scene, headline="\n".join(filter(None, [_verdict(scene), score]))))
    return replace(picture, scenes=tuple(scenes))


def vote_and_score(scene: Scene, scores: ProjectionScores | None) -> str:
    """Up to two sentences."""
    sentences = [f"{capitalized(scores.text)}."] if scores else []
    if scene.vote:
        sentences.insert(0, f"At the probe: {vote_sentence(scene.vote, scene.projection.map_model)}.")
    return " ".join(sentences)


def _verdict(scene: Scene) -> str:
    """Such as "sea bass, 3 of 5"; nothing without a probe."""
    vote, model = scene.vote, scene.projection.map_model
    return (
        ", ".join(filter(None, [vote_verdict(vote, model.data), vote_support(vote, model)])) if vote else ""
    )
