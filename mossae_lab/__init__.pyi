from . import baselines as baselines
from . import kernels as kernels
from .data.dataset import Dataset as Dataset
from .data.loading import load_dataset as load_dataset
from .exercises.checker import Exercise as Exercise
from .experiments.claim import Claim as Claim
from .experiments.claim import Experiment as Experiment
from .experiments.comparison import compare as compare
from .experiments.labelling import suggest_labels as suggest_labels
from .experiments.method import Method as Method
from .experiments.splits import folds as folds
from .experiments.splits import holdout as holdout
from .experiments.sweeps import sweep as sweep
from .experiments.tables import results_table as results_table
from .labs.controls import choice as choice
from .labs.controls import slider as slider
from .labs.controls import tick as tick
from .labs.frame import Lab as Lab
from .maths.activations import Activation as Activation
from .maths.noise import BlockNoise as BlockNoise
from .models.elm.elm import ELMClassifier as ELMClassifier
from .models.elm.kernel_elm import KernelELM as KernelELM
from .models.images.audit import audit as audit
from .models.images.cnn import CNNClassifier as CNNClassifier
from .models.images.cnn import CNNFeatures as CNNFeatures
from .models.images.color_texture import ColorTextureFeatures as ColorTextureFeatures
from .models.images.image_classifier import ImageClassifier as ImageClassifier
from .models.images.image_index import ImageIndex as ImageIndex
from .models.images.vit import ViTFeatures as ViTFeatures
from .models.networks.autoencoder import Autoencoder as Autoencoder
from .models.networks.autoencoder import SparseAutoencoder as SparseAutoencoder
from .models.networks.contrastive import ContrastiveEncoder as ContrastiveEncoder
from .models.networks.mossae import MOSSAE as MOSSAE
from .models.networks.patch_autoencoder import PatchAutoencoder as PatchAutoencoder
from .models.networks.saesr import SAESR as SAESR
from .models.networks.softmax import SoftmaxRegression as SoftmaxRegression
from .models.networks.stacked import StackedSparseAutoencoder as StackedSparseAutoencoder
from .models.networks.stacked_classifier import (
    StackedAutoencoderClassifier as StackedAutoencoderClassifier,
)
from .models.networks.top_k import TopKAutoencoder as TopKAutoencoder
from .models.networks.variational import VariationalAutoencoder as VariationalAutoencoder
from .models.semi_supervised.cotraining import CoTrainingClassifier as CoTrainingClassifier
from .models.storage.files import load as load
from .models.storage.files import save as save
from .plots.results import code_map as code_map
from .plots.results import sensitivity_curves as sensitivity_curves
from .plots.saving import save_figure as save_figure

__version__: str
