"""Trains a model on labelled pictures. The same command resumes a run that was stopped.

usage:   fcn-text train --data=FOLDER... --output=FOLDER [flags]
example: fcn-text train --data=photos --level=line --init=fast --output=mine
"""

import dataclasses

from absl import flags, logging

from fcn_text import machine
from fcn_text.errors import UsageError
from fcn_text.manifest import LEVELS
from fcn_text.training import sources
from fcn_text.training.recipe import Recipe


def define(values: flags.FlagValues) -> None:
    def whole(name: str, text: str, least: int = 1) -> None:
        flags.DEFINE_integer(name, getattr(Recipe, name), text, least, 2**31 - 1, values)

    def real(name: str, text: str, least: float = 0, most: float = 1e6) -> None:
        flags.DEFINE_float(name, getattr(Recipe, name), text, least, most, values)

    flags.DEFINE_multi_string("data", [], "a folder of labelled pictures; may be repeated", values)
    flags.DEFINE_string("output", None, "the model folder to write", values)
    flags.DEFINE_enum("level", None, LEVELS, "what one box in --data holds", values)
    flags.DEFINE_string("validation", None, "a labelled folder to score on; by default, an eighth of the data", values)
    flags.DEFINE_string(
        "network", Recipe.network, "which to train: fast, large, upright, text-block or centroid", values
    )
    flags.DEFINE_string("init", None, "a model to start from, imagenet or random; by default fast, or imagenet", values)
    whole("steps", "how many batches to train on")
    real("rehearsal", "the fraction of crops that keep what --init knew; 0 lets it forget", 0, 1)
    flags.DEFINE_string(
        "teacher", None, "a model whose maps are taught beside the labels, in place of rehearsal", values
    )
    flags.DEFINE_multi_string("unlabelled", [], "a folder of pictures for the teacher, or --init, to label", values)
    real("unlabelled_share", "their crops, for each one of the labelled and synthetic", 1e-6)
    flags.DEFINE_multi_string("public", [], "a public set, as NAME or NAME:SHARE; --data's share is 1", values)
    flags.DEFINE_string(
        "public_root", Recipe.public_root, "the folder that holds NAME/train for each public set", values
    )
    real("synthetic", "the share of synthetic text, beside the others' shares")
    flags.DEFINE_multi_string("kind", [], "NAME:SHARE, another share for one of `synth`'s kinds of scene", values)
    flags.DEFINE_multi_string("fonts", [], "a folder of fonts for synthetic text; by default, the system's", values)
    flags.DEFINE_bool(
        "hues", Recipe.hues, "swap, grey and invert colours; for labels that do not depend on them", values
    )
    whole("reuse", "how often each crop is trained on, relit; for a GPU that waits for its crops")
    whole("batch", "crops a step on each device; by default, the network's own")
    whole("crop", "a crop's width, rounded up to the stride; by default, the network's own", 64)
    flags.DEFINE_enum("optimiser", Recipe.optimiser, ("adamw", "sgd"), "sgd is the papers'", values)
    flags.DEFINE_enum("loss", Recipe.loss, ("balanced", "summed"), "summed is the papers' cross-entropy", values)
    flags.DEFINE_enum(
        "targets", Recipe.targets, ("weighted", "plain"), "plain is the papers': no seams or pixel weights", values
    )
    real("learning_rate", "at its peak; by default, the network's own, or a fifth of that in rehearsal", 1e-12, 1)
    real("trunk_rate", "the trunk's learning rate, as a share of the decoder's", 1e-6, 1)
    real("weight_decay", "decoupled from the gradient")
    flags.DEFINE_multi_integer(
        "drops", [], "with sgd, a step at which the learning rate falls tenfold", flag_values=values
    )
    flags.DEFINE_bool("deep_supervision", True, "a loss on every stage; --nodeep_supervision has only the last", values)
    flags.DEFINE_list(
        "freeze", list(Recipe.freeze), "pretrained layers to leave alone, by the starts of their names", values
    )
    real("width", "scales every layer of a network that starts from random weights", 0.02, 4)
    whole("seed", "for the weights' start and the crops", 0)
    whole("validate_every", "steps between validations; by default, a fifth of the run")
    whole("checkpoint_every", "steps between checkpoints")
    flags.DEFINE_string("cache", None, "a folder to keep the prepared data in, for later runs", values)


def recipe(values: flags.FlagValues, arguments: list[str]) -> Recipe:
    if not values.output:
        raise UsageError("train needs --output=FOLDER; see fcn-text train --help")
    if arguments and not values.data:
        raise UsageError(f"name the pictures with --data={arguments[0]}")
    told = {field.name: getattr(values, field.name) for field in dataclasses.fields(Recipe)} | {
        "data": values.data + arguments
    }
    told.update({name: tuple(value) for name, value in told.items() if isinstance(value, list)})
    return Recipe(**told)


def run(values: flags.FlagValues, arguments: list[str]) -> int:
    told = recipe(values, arguments)
    gathered = sources.gather(told)  # Bad labels are reported before the slow import.
    machine.import_tensorflow("training")
    logging.set_verbosity(logging.ERROR)
    from fcn_text.training.run import train

    train(told, gathered)
    return 0
