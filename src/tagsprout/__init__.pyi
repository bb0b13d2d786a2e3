from tagsprout.core.errors import TagsproutError as TagsproutError
from tagsprout.project.audit import audit as audit
from tagsprout.project.clustering import ClusterOptions as ClusterOptions
from tagsprout.project.clustering import cluster as _cluster
from tagsprout.project.demo import demo as demo
from tagsprout.project.evaluation import cross_validate as cross_validate
from tagsprout.project.evaluation import evaluate as _evaluate
from tagsprout.project.export import export as export
from tagsprout.project.folder import Project as Project
from tagsprout.project.induce import induce as induce
from tagsprout.project.library import Tagged as Tagged
from tagsprout.project.library import Tagger as Tagger
from tagsprout.project.library import load as load
from tagsprout.project.listing import list_answers as list_answers
from tagsprout.project.machines import Machines as Machines
from tagsprout.project.merging import merge as merge
from tagsprout.project.naming import NameOptions as NameOptions
from tagsprout.project.naming import name_classes as name_classes
from tagsprout.project.simulation import Plan as Plan
from tagsprout.project.simulation import simulate as simulate
from tagsprout.project.sources import ReadOptions as ReadOptions
from tagsprout.project.tagging import TagOptions as TagOptions
from tagsprout.project.tagging import tag_files as tag_files
from tagsprout.project.tagsets import change_tagset as change_tagset
from tagsprout.project.train import TrainOptions as TrainOptions
from tagsprout.project.train import train as train
from tagsprout.taggers.model import save_model as save_model

cluster_words = _cluster
evaluate_tags = _evaluate
