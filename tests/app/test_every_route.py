"""Every route, as each role and as a stranger. A new route fails here until it is given its permission."""

import re

import pytest

from noria_core.accounts.permissions import Permission, Role, permissions_of
from tests.people import new_workspace, person

OPEN, SIGNED_IN, MEMBER, PLATFORM = "open", "signed in", "member", "platform admin"
OTHER_TOKEN = "a join token, or a job's"
# By the name of the route's function.
NEEDS = {
    OTHER_TOKEN: """join_node read_spec read_inputs read_dataset read_checkpoint write_checkpoint
        read_outputs write_outputs read_details write_details read_log extend_log list_shared read_shared
        write_shared""",
    OPEN: """health sign_in_page sign_in reset_page reset join_page register choose_language start_oidc
        finish_oidc media_for_outside_studio""",
    SIGNED_IN: """document list_workspaces change_password start sign_out_page sign_out accept
        change_own_password workspaces_page media_for_label_studio""",
    # The account that these are asked about is in no workspace.
    PLATFORM: """set_alert_addresses save_alert_addresses
        create_workspace list_accounts get_account change_account reset_link list_tokens issue_token
        revoke_token platform_audit account_page save_account make_reset_link make_token drop_token
        make_workspace accounts_page platform_audit_page get_scheduler_metrics create_cluster change_cluster
        delete_cluster set_quota remove_quota add_node change_node delete_node suspend_node activate_node
        renew_join_token new_cluster_page make_cluster cluster_settings_page save_cluster drop_cluster
        save_quota drop_quota make_node save_node set_cards_aside pause_node wake_node make_join_token
        remove_any_rating drop_any_rating drop_node""",
    MEMBER: "get_dashboard dashboard_page",
    "call": """get_face_switch
        list_listings get_listing verify_service get_interface predict download_package list_keys
        issue_key revoke_key services_page service_page verify_model make_key drop_key get_card try_page
        try_model get_release download_released_file exports_page get_market_statistics rank_models
        get_listing_statistics list_ratings summarise_ratings get_rating rate_listing remove_rating
        market_statistics_page listing_statistics_page ratings_page give_rating drop_rating
        list_listing_categories subscribe list_subscriptions get_subscription cancel_subscription keys_page
        make_subscription subscriptions_page drop_subscription""",
    "label": """labelling_page for_label_studio get_my_work list_notices take_items take_work list_entries
        get_entry catalogue_page""",
    "catalogue": "add_entries change_entry make_entries save_entry",
    "organise": """create_project change_project create_assignment change_assignment start_assignment
        close_round finish_assignment reassign add_items reply_to_question make_project save_project
        new_assignment_page make_assignment save_assignment begin_assignment end_round end_assignment
        move_work more_items save_reply label_alarms make_alarm_assignment""",
    "read": """get_shelf list_shelf_entries get_shelf_file shelf_page shelf_section_page
        capabilities_page capability_page
        get_loop list_cycles loop_page
        environments_page inspection_page
        list_capabilities get_capability
        get_migration_report inspect_version
        get_logging list_predictions get_logged_file predictions_page
        get_gate list_decisions gate_page
        trace_request trace_dataset trace_annotator trace_version trace_labels get_reproduction
        download_rebuilt_model lineage_page scene_lineage_page
        list_sources get_source list_landings read_results list_relays sources_page source_page
        list_feeds get_feed get_feed_run feeds_page feed_page
        get_monitor get_look list_monitor_windows list_monitor_alarms monitor_page
        list_environments get_environment
        list_feature_sets get_feature_set feature_sets_page
        list_scenes get_scene list_datasets get_dataset list_dataset_versions get_preview
        get_difference download_dataset get_contract get_validation get_report list_trainings get_training
        list_models list_model_versions get_model_version scenes_page scene_wizard_end scene_page
        datasets_page preview_page validation_page versions_page difference_page dataset_settings_page
        trainings_page training_page models_page version_page export_labels find_items get_item_history
        get_media items_page item_page list_projects get_project list_assignments get_assignment
        list_assigned_items list_questions get_timesheet projects_page project_page assignment_page
        assigned_items_page list_jobs get_job get_job_log download_job_outputs get_scheduler get_spending
        list_clusters get_cluster list_nodes get_node overview_page queue_page nodes_page node_page
        cluster_page jobs_page job_page more_log whole_log embedded_overview_page embedded_queue_page
        embedded_nodes_page embedded_node_page embedded_cluster_page embedded_job_page embedded_more_log
        export_version version_export_page get_serving_overview get_serving serving_page serving_tab
        list_batches get_batch download_batch list_timetables batches_page model_batches_page batch_page""",
    "edit": """add_shelf_entries import_shelf_entries delete_shelf_entries make_shelf_entry
        make_shelf_entries drop_shelf_entries
        send_truth withdraw_truth
        add_source change_source pull_source push_records new_source_page make_source save_source
        pull_source_now
        set_feed delete_feed run_feed new_feed_page make_feed save_feed start_feed drop_feed
        create_feature_set make_feature_set
        create_scene change_scene begin_upload get_upload discard_upload check_upload put_file put_files
        create_dataset change_dataset add_dataset_version put_contract accept_version scene_wizard make_scene
        save_scene new_dataset_page read_upload make_dataset make_version save_dataset save_contract
        accept_warnings import_labels load_labels""",
    "train": """make_installation
        reproduce_version begin_reproduction
        new_import_page make_import optimise_page make_optimisation make_cut
        import_model optimise_version install_capability
        start_look make_look
        create_training start_training stop_training train_again close_labelling new_training_page
        make_training begin_training halt_training end_labelling change_job delete_job cancel_job suspend_job
        resume_job move_job end_job pause_job wake_job shift_job save_priority drop_job create_batch
        delete_batch cancel_batch create_timetable delete_timetable pause_timetable resume_timetable
        new_batch_page make_batch halt_batch drop_batch make_timetable hold_timetable release_timetable
        drop_timetable""",
    "script": "create_environment make_environment submit_job check_job new_job_page make_job",
    "publish": """change_loop start_cycle stop_cycle save_loop begin_cycle halt_cycle
        set_logging save_logging
        add_relay delete_relay new_relay_page make_relay drop_relay
        change_gate_policy approve_version reject_version save_gate_policy let_version_in
        turn_version_away
        start_monitor stop_monitor save_monitor end_monitor
        publish roll_back close_service publish_model roll_model_back close_model rank_subscribers
        place_model serve_version withdraw_version set_canary end_canary set_shadow end_shadow set_alias
        remove_alias promote_version add_served_version drop_served_version save_canary drop_canary
        save_shadow drop_shadow save_alias drop_alias promote_served_version save_loading save_lanes
        change_listing change_listing_terms approve_subscription reject_subscription end_subscription
        limit_subscription reset_subscription_limits listing_settings_page save_listing save_listing_terms
        subscribers_page listing_subscribers_page subscriber_page decide_subscription save_subscription_limits
        drop_subscription_limits""",
    "share": """share_dataset save_sharing share_listing save_listing_sharing""",
    "delete": """drop_capability
        clear_predictions drop_predictions
        delete_environment drop_environment remove_capability
        delete_feature_set drop_feature_set delete_source drop_source
        delete_scene delete_dataset delete_training delete_model_version drop_scene drop_dataset
        drop_training delete_project delete_assignment drop_project drop_assignment""",
    "people": """switch_faces save_face_switch
        rename_workspace list_members add_member import_members change_role remove_member
        list_invitations invite revoke_invitation members_page make_member make_members save_role drop_member
        invitations_page make_invitation drop_invitation save_workspace_name""",
    "audit": "workspace_audit audit_page",
}
NEED_OF = {name: need for need, names in NEEDS.items() for name in names.split()}
# Enough for any body or form to be well formed, so that the answer is about permission alone.
FIELDS = {
    "name": "x",
    "code": "x",
    "kind": "table-regression",
    "upload": "x",
    "username": "x",
    "role": "consumer",
    "suite": "x",
    "rows": [],
    "entries": [],
    "enabled": True,
    "ids": [1],
    "current": "x",
    "new": "x",
    "before": 1,
    "after": 1,
    "version": 1,
    "names": ["x"],
    "project": "x",
    "dataset": "x",
    "person": "x",
    "reply": "x",
    "command": ["x"],
    "requirements": "",
    "priority": "low",
    "token": "x",
    "address": "x",
    "offer": {},
    "visibility": "private",
    "function": 3,
    "accuracy": 3,
    "percent": 1,
    "truths": [],
    "sender": "x",
    "model": "x",
    "cron": "@daily",
    "source": "x",
    "key": "x",
    "time": "x",
}


def routes_of(portal):
    found = [(method, route) for route in portal.app.routes for method in getattr(route, "methods", ())]
    return sorted(found, key=lambda pair: pair[1].name == "sign_out")


def visit(browser, method, route, token=None):
    url = re.sub(
        r"\{(\w+)(:path)?\}", lambda part: "default" if part[1] == "workspace" else "999", route.path
    )
    query = {field.name: FIELDS[field.name] for field in route.dependant.query_params if field.name in FIELDS}
    query |= {"format": "csv"} if route.name == "export_labels" else {}
    if not route.path.startswith(("/api", "/internal")):
        form = {name: value for name, value in FIELDS.items() if name not in ("rows", "entries", "ids")}
        url += "?before=1&after=1&version=1"
        return browser.submit(url, **form) if method == "POST" else browser.get(url)
    body = route.body_field and route.body_field.field_info.annotation.model_fields
    body = body and {
        name: FIELDS[name] for name, field in body.items() if field.is_required() or name == "ids"
    }
    body = body | {"version": "1"} if route.name == "join_node" else body
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return browser.request(method, url, params=query, json=body, headers=headers)


def test_every_route_of_the_document_and_every_page_has_its_permission_listed(portal):
    document = portal.owner.get("/api/v1/openapi.json").json()
    operations = {one["operationId"] for methods in document["paths"].values() for one in methods.values()}
    names = [route.name for _, route in routes_of(portal)]
    assert sorted(names) == sorted(NEED_OF)
    assert len(operations) > 60
    assert operations <= set(names)


@pytest.mark.parametrize("token", [None, "nt_wrong"])
def test_without_credentials_only_the_ways_in_answer(portal, token):
    browser = portal.browser(cookies={portal.settings.session_cookie: token} if token else {})
    for method, route in routes_of(portal):
        if NEED_OF[route.name] != OPEN:
            answer = visit(browser, method, route, token)
            leads_to = answer.headers.get("location") or answer.headers.get("hx-redirect", "")
            assert answer.status_code == 401 or leads_to.startswith("/sign-in?"), route.name


@pytest.mark.parametrize("role", Role)
def test_a_role_is_refused_exactly_what_the_table_denies_it(portal, context, role):
    member = person(context, role)
    browser, held = portal.signed_in(member), {OPEN, OTHER_TOKEN, SIGNED_IN, MEMBER, *permissions_of(role)}
    refused, denied = set(), set()
    for method, route in routes_of(portal):
        status = visit(browser, method, route, member.token).status_code
        assert status != 401 or route.name == "sign_in" or NEED_OF[route.name] == OTHER_TOKEN
        refused |= {route.name} if status == 403 else set()
        denied |= set() if NEED_OF[route.name] in held else {route.name}
    assert refused == denied


def test_the_admin_of_another_workspace_finds_nothing_here(portal):
    stranger = person(new_workspace(portal.settings), Role.WORKSPACE_ADMIN)
    browser = portal.signed_in(stranger)
    inside = [(method, route) for method, route in routes_of(portal) if "{workspace}" in route.path]
    assert len(inside) > 100
    for method, route in inside:
        answer = visit(browser, method, route, stranger.token)
        assert (answer.status_code, "You have no workspace" in answer.text) == (404, True), route.name


def test_a_platform_admin_is_refused_nothing(portal, context):
    admin = person(new_workspace(portal.settings), Role.CONSUMER)
    portal.owner.patch(f"/api/v1/accounts/{admin.username}", json={"platform_admin": True})
    browser = portal.signed_in(admin)
    assert [
        route.name
        for method, route in routes_of(portal)
        if visit(browser, method, route, admin.token).status_code == 403
    ] == []


def test_every_permission_guards_something():
    # Reviewing is enforced in Label Studio, and the others by what a request holds.
    assert set(Permission) - set(NEEDS) == {
        Permission.REVIEW,
        Permission.REVEAL,
        Permission.PRIORITISE,
        Permission.MODEL_CODE,
    }
