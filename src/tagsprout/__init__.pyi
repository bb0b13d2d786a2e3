from tagsprout.commands.audit import audit as audit
from tagsprout.commands.cluster import ClusterOptions as ClusterOptions
from tagsprout.commands.cluster import cluster as _cluster
from tagsprout.commands.demo import demo as demo
from tagsprout.commands.evaluate import cross_validate as cross_validate
from tagsprout.commands.evaluate import evaluate as _evaluate
from tagsprout.commands.export import export as export
from tagsprout.commands.induce import induce as induce
from tagsprout.commands.library import Tagged as Tagged
from tagsprout.commands.library import Tagger as Tagger
from tagsprout.commands.library import load as load
from tagsprout.commands.name import NameOptions as NameOptions
from tagsprout.commands.name import name_classes as name_classes
from tagsprout.commands.simulate import Plan as Plan
from tagsprout.commands.simulate import simulate as simulate
from tagsprout.commands.tag import TagOptions as TagOptions
from tagsprout.commands.tag import tag_files as tag_files
from tagsprout.core.errors import TagsproutError as TagsproutError
from tagsprout.project.folder import Project as Project
from tagsprout.project.listing import list_answers as list_answers
from tagsprout.project.merging import merge as merge
from tagsprout.project.reading.machines import Machines as Machines
from tagsprout.project.reading.sources import ReadOptions as ReadOptions
from tagsprout.project.tagsets import change_tagset as change_tagset
from tagsprout.project.train import TrainOptions as TrainOptions
from tagsprout.project.train import train as train
from tagsprout.taggers.model import save_model as save_model

cluster_words = _cluster
evaluate_tags = _evaluate
