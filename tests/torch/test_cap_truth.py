"""The cap follows the model or raises, and warns where training went on without it."""

import copy

import pytest
import torch
from torch import nn
from torch.nn.utils import parametrizations

from aclsm import AclsmWarning, TauError
from aclsm.torch import AngularConstraint

TAU = 0.3

pytestmark = pytest.mark.filterwarnings("error::aclsm.AclsmWarning")


def network(inputs=16, units=24):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(inputs, units), nn.ReLU(), nn.Linear(units, 1))


def adam(model):
    return torch.optim.Adam(model.parameters(), 0.02)


def train(model, optimizer, steps=range(40)):
    for step in steps:
        x = torch.randn(16, model[0].in_features, generator=torch.Generator().manual_seed(step))
        optimizer.zero_grad()
        nn.functional.mse_loss(model(x), x[:, :1]).backward()
        optimizer.step()


@pytest.fixture
def first_layer(coherence):
    return lambda model: coherence(model[0].weight.detach().numpy())


def assign_copies(model):
    model.load_state_dict(copy.deepcopy(model.state_dict()), assign=True)


@pytest.mark.parametrize("backend", ["library", "tensor"])
@pytest.mark.parametrize("replace", [assign_copies, lambda m: m.add_module("0", nn.Linear(16, 24))])
def test_it_follows_parameters_that_are_replaced(replace, backend, first_layer):
    model = network()
    cap = AngularConstraint(model, TAU, backend=backend, every=1)
    cap.step()
    replace(model)
    optimizer = adam(model)
    cap.attach(optimizer)
    train(model, optimizer)
    assert first_layer(model) < TAU + 0.03
    cap.finish()
    assert TAU - 0.01 < first_layer(model) <= TAU + 1e-6
    assert cap.report()[0]["coherence"] == pytest.approx(first_layer(model))


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda m: parametrizations.weight_norm(m[0]), "0.weight is computed from other"),
        (lambda m: m.add_module("0", nn.Linear(16, 30)), "0.weight has changed its shape"),
        (lambda m: m.add_module("0", nn.Identity()), "no longer has 0.weight"),
        (lambda m: setattr(m[1], "weight", copy.deepcopy(m[1].weight)), "1.weight is no longer"),
    ],
)
def test_it_raises_where_it_cannot_follow(change, message):
    model = nn.Sequential(nn.Linear(16, 16), nn.Linear(16, 16), nn.Linear(16, 1))
    model[1].weight = model[0].weight
    cap = AngularConstraint(model, TAU)
    change(model)
    for call in cap.step, cap.finish, cap.report:
        with pytest.raises(ValueError, match=message):
            call()


def test_an_optimizer_of_other_weights_gets_a_warning():
    model = network()
    cap = AngularConstraint(model, TAU)
    with pytest.warns(AclsmWarning, match="holds none .* 0.weight") as caught:
        cap.attach(adam(network()))
    assert caught[0].filename == __file__

    optimizer = adam(model)
    cap.attach(optimizer)
    assign_copies(model)
    with pytest.warns(AclsmWarning, match="holds none") as caught:
        train(model, optimizer, range(3))
    assert len(caught) == 1


def test_a_cap_that_was_never_stepped_says_so(first_layer):
    model = network()
    cap = AngularConstraint(model, TAU)
    cap.finish()  # nothing has trained yet
    train(model, adam(model))
    for call in cap.report, cap.finish:
        with pytest.warns(AclsmWarning, match="never stepped"):
            call()
    assert first_layer(model) <= TAU + 1e-6


def test_a_deep_copy_warns_until_it_is_attached(first_layer):
    original = network()
    optimizer, cap = adam(original), AngularConstraint(original, TAU)
    handle = cap.attach(optimizer)
    train(original, optimizer, range(3))
    with pytest.warns(AclsmWarning, match="copy of a cap is never stepped"):
        model, copied_optimizer, copied_cap = copy.deepcopy((original, optimizer, cap))
    train(model, copied_optimizer)
    with pytest.warns(AclsmWarning, match="never stepped"):
        copied_cap.finish()
    copied_cap.attach(copied_optimizer)
    train(model, copied_optimizer)
    assert first_layer(model) < TAU + 0.00101
    handle.remove()
    copy.deepcopy(cap)  # which has no hook to lose


def test_names_and_states_pass_between_compiled_and_plain_models():
    model = network()
    compiled = torch.compile(model, backend="eager")
    caps = [
        AngularConstraint(compiled, {"0.weight": TAU}, exclude="2.*"),
        AngularConstraint(compiled, {"_orig_mod.0.weight": TAU}),
        AngularConstraint(nn.DataParallel(compiled), TAU, include="0.*"),
        AngularConstraint(model, TAU),
    ]
    caps[0].step()
    for cap in caps[1:]:
        cap.load_state_dict(caps[0].state_dict())
        assert cap.state_dict() == caps[0].state_dict()


# The Welch bound of 12 rows in 3 dimensions is 0.52, and their best packing has 0.74.
@pytest.mark.parametrize("tau", [0.3, 0.6])
def test_a_layer_of_zeros_is_refused_at_once_if_its_shape_cannot_meet_tau(tau):
    model = network(inputs=3, units=12)
    nn.init.zeros_(model[0].weight)
    state = torch.get_rng_state()
    with pytest.raises(TauError, match="^0.weight: once its zero units train"):
        AngularConstraint(model, tau)
    AngularConstraint(model, 0.99)
    assert not model[0].weight.any() and state.equal(torch.get_rng_state())


def start_wide_run(**options):
    model = network(inputs=100, units=200)
    optimizer, cap = adam(model), AngularConstraint(model, TAU, **options)
    cap.attach(optimizer)
    return model, optimizer, cap


def test_a_wide_layer_is_turned_less_often_and_resumes_between_turns(first_layer):
    whole, resumed = start_wide_run(), start_wide_run()
    obeyed = []
    for step in range(11):
        train(*whole[:2], [step])
        obeyed.append(first_layer(whole[0]) < TAU + 0.00101)
    assert obeyed[0] and 2 <= sum(obeyed) <= 3
    for part, saved in zip(resumed, whole, strict=True):
        part.load_state_dict(copy.deepcopy(saved.state_dict()))
    for model, optimizer, cap in whole, resumed:
        train(model, optimizer, range(11, 30))
        cap.finish()
    assert whole[0][0].weight.equal(resumed[0][0].weight)
    assert first_layer(whole[0]) <= TAU + 1e-6


def test_a_state_of_the_last_release_goes_on_acting_on_every_step():
    runs = start_wide_run(), start_wide_run(every=1)
    earlier = {"steps": 3, "tau_bound": {"module.0.weight": True, "module.2.weight": False}}
    runs[0][2].load_state_dict(earlier)
    runs[0][2].load_state_dict(runs[0][2].state_dict())
    for model, optimizer, _ in runs:
        train(model, optimizer, range(5))
    assert runs[0][0][0].weight.equal(runs[1][0][0].weight)


def test_averaged_weights_need_a_cap_of_their_own(first_layer):
    model = network()
    optimizer, cap = adam(model), AngularConstraint(model, TAU)
    cap.attach(optimizer)
    average = torch.optim.swa_utils.AveragedModel(model)
    for step in range(40):
        train(model, optimizer, [step])
        cap.finish()
        average.update_parameters(model)
    assert first_layer(average.module) > TAU + 0.01
    AngularConstraint(average, TAU)
    assert first_layer(average.module) <= TAU + 1e-6
