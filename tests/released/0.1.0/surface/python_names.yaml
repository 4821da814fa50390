noria.Client:
  ():
    url=: {place: 1, default: null}
    token=: {place: 2, default: null}
    workspace=: {place: 3, default: null}
    progress=: {default: true}
  .audit:
    ():
      q=: {place: 1, default: null}
      platform=: {default: false}
  .dashboard:
    ():
      days=: {place: 1, default: 7}
  .predict:
    ():
      model=: {place: 1, required: true}
      data=: {place: 2, required: true}
      intervals=: {default: false}
      '**': {}
  .train:
    ():
      data=: {place: 1, default: null}
      name=: {required: true}
      target=: {default: null}
      '**': {}
  .workspaces:
    .create:
      ():
        code=: {place: 1, required: true}
        name=: {place: 2, default: null}
    .list:
      (): {}
    .rename:
      ():
        code=: {place: 1, required: true}
        name=: {place: 2, required: true}
  .accounts:
    .change:
      ():
        username=: {place: 1, required: true}
        name=: {default: null}
        active=: {default: null}
        platform_admin=: {default: null}
    .get:
      ():
        username=: {place: 1, default: me}
    .list:
      ():
        q=: {place: 1, default: null}
    .new_token:
      ():
        name=: {place: 1, required: true}
        username=: {place: 2, default: me}
        days=: {default: null}
    .reset_link:
      ():
        username=: {place: 1, required: true}
    .revoke_token:
      ():
        token=: {place: 1, required: true}
        username=: {place: 2, default: me}
    .tokens:
      ():
        username=: {place: 1, default: me}
  .clusters:
    .change:
      ():
        cluster=: {place: 1, required: true}
        '**': {}
    .create:
      ():
        code=: {place: 1, required: true}
        '**': {}
    .delete:
      ():
        cluster=: {place: 1, required: true}
    .get:
      ():
        cluster=: {place: 1, required: true}
    .list:
      (): {}
    .overview:
      (): {}
    .remove_quota:
      ():
        cluster=: {place: 1, required: true}
        workspace=: {place: 2, required: true}
    .set_quota:
      ():
        cluster=: {place: 1, required: true}
        workspace=: {place: 2, required: true}
        '**': {}
    .spending:
      ():
        days=: {place: 1, default: 30}
  .nodes:
    .activate:
      ():
        node=: {place: 1, required: true}
    .add:
      ():
        name=: {place: 1, required: true}
        '**': {}
    .change:
      ():
        node=: {place: 1, required: true}
        '**': {}
    .delete:
      ():
        node=: {place: 1, required: true}
    .get:
      ():
        node=: {place: 1, required: true}
    .list:
      (): {}
    .suspend:
      ():
        node=: {place: 1, required: true}
    .token:
      ():
        node=: {place: 1, required: true}
  .workspace: {}
  .scenes:
    .change:
      ():
        scene=: {place: 1, required: true}
        name=: {default: null}
        code=: {default: null}
        description=: {default: null}
    .create:
      ():
        name=: {place: 1, required: true}
        kind=: {place: 2, required: true}
        code=: {default: null}
        description=: {default: null}
    .delete:
      ():
        scene=: {place: 1, required: true}
    .get:
      ():
        scene=: {place: 1, required: true}
    .list:
      ():
        q=: {place: 1, default: null}
        kind=: {default: null}
  .datasets:
    .accept:
      ():
        dataset=: {place: 1, required: true}
        version=: {place: 2, default: null}
    .append:
      ():
        dataset=: {place: 1, required: true}
        data=: {place: 2, required: true}
        '**': {}
    .change:
      ():
        dataset=: {place: 1, required: true}
        name=: {default: null}
        description=: {default: null}
        sensitive=: {default: null}
    .contract:
      ():
        dataset=: {place: 1, required: true}
    .create:
      ():
        name=: {place: 1, required: true}
        data=: {place: 2, required: true}
        target=: {default: null}
        '**': {}
    .delete:
      ():
        dataset=: {place: 1, required: true}
    .difference:
      ():
        dataset=: {place: 1, required: true}
        before=: {place: 2, required: true}
        after=: {place: 3, required: true}
    .download:
      ():
        dataset=: {place: 1, required: true}
        out=: {place: 2, default: .}
        version=: {place: 3, default: null}
        format=: {default: null}
        labelled=: {default: false}
        reveal=: {default: false}
    .get:
      ():
        dataset=: {place: 1, required: true}
    .list:
      ():
        q=: {place: 1, default: null}
    .preview:
      ():
        dataset=: {place: 1, required: true}
        version=: {place: 2, default: null}
    .read:
      ():
        dataset=: {place: 1, required: true}
        version=: {place: 2, default: null}
        labelled=: {default: false}
        reveal=: {default: false}
    .replace:
      ():
        dataset=: {place: 1, required: true}
        data=: {place: 2, required: true}
        '**': {}
    .set_contract:
      ():
        dataset=: {place: 1, required: true}
        suite=: {place: 2, required: true}
    .share:
      ():
        dataset=: {place: 1, required: true}
        workspaces=: {place: 2}
        all=: {default: false}
    .validation:
      ():
        dataset=: {place: 1, required: true}
        version=: {place: 2, default: null}
    .versions:
      ():
        dataset=: {place: 1, required: true}
  .environments:
    .create:
      ():
        name=: {place: 1, required: true}
        requirements=: {place: 2, required: true}
        python=: {default: null}
        standalone=: {default: false}
    .delete:
      ():
        name=: {place: 1, required: true}
    .get:
      ():
        name=: {place: 1, required: true}
    .list:
      ():
        q=: {place: 1, default: null}
  .features:
    .create:
      ():
        name=: {place: 1, required: true}
        dataset=: {place: 2, required: true}
        key=: {required: true}
        time=: {required: true}
        '**': {}
    .delete:
      ():
        name=: {place: 1, required: true}
    .get:
      ():
        name=: {place: 1, required: true}
    .list:
      ():
        q=: {place: 1, default: null}
  .feeds:
    .delete:
      ():
        name=: {place: 1, required: true}
    .get:
      ():
        name=: {place: 1, required: true}
    .list:
      ():
        q=: {place: 1, default: null}
    .run:
      ():
        name=: {place: 1, required: true}
        wait=: {default: true}
    .set:
      ():
        name=: {place: 1, required: true}
        '**': {}
  .labels:
    .export:
      ():
        dataset=: {place: 1, required: true}
        format=: {place: 2, required: true}
        out=: {place: 3, default: .}
        version=: {default: null}
        labelled=: {default: false}
    .find:
      ():
        dataset=: {place: 1, required: true}
        label=: {place: 2, default: null}
        version=: {default: null}
    .history:
      ():
        dataset=: {place: 1, required: true}
        item=: {place: 2, required: true}
    .load:
      ():
        dataset=: {place: 1, required: true}
        data=: {place: 2, required: true}
        format=: {default: null}
        '**': {}
  .catalogue:
    .add:
      ():
        names=: {place: 1, required: true}
        parent=: {place: 2, default: null}
        exclusive=: {default: true}
        system=: {default: false}
    .change:
      ():
        code=: {place: 1, required: true}
        '**': {}
    .list:
      ():
        parent=: {place: 1, default: null}
        q=: {default: null}
        level=: {default: null}
  .projects:
    .change:
      ():
        project=: {place: 1, required: true}
        '**': {}
    .create:
      ():
        name=: {place: 1, required: true}
        business=: {default: null}
        description=: {default: null}
    .delete:
      ():
        project=: {place: 1, required: true}
    .list:
      ():
        q=: {place: 1, default: null}
  .assignments:
    .add_items:
      ():
        assignment=: {place: 1, required: true}
        items=: {place: 2}
        label=: {default: null}
    .change:
      ():
        assignment=: {place: 1, required: true}
        '**': {}
    .close_round:
      ():
        assignment=: {place: 1, required: true}
    .create:
      ():
        name=: {place: 1, required: true}
        project=: {place: 2, required: true}
        dataset=: {place: 3, required: true}
        '**': {}
    .delete:
      ():
        assignment=: {place: 1, required: true}
    .finish:
      ():
        assignment=: {place: 1, required: true}
    .from_alarms:
      ():
        model=: {place: 1, required: true}
        '**': {}
    .get:
      ():
        assignment=: {place: 1, required: true}
    .items:
      ():
        assignment=: {place: 1, required: true}
        label=: {default: null}
        state=: {default: null}
    .list:
      ():
        project=: {default: null}
        state=: {default: null}
    .mine:
      (): {}
    .notices:
      (): {}
    .questions:
      ():
        assignment=: {place: 1, required: true}
    .reassign:
      ():
        assignment=: {place: 1, required: true}
        person=: {place: 2, required: true}
        to=: {place: 3}
        count=: {default: null}
    .reply:
      ():
        assignment=: {place: 1, required: true}
        question=: {place: 2, required: true}
        reply=: {place: 3, required: true}
    .start:
      ():
        assignment=: {place: 1, required: true}
    .take:
      ():
        assignment=: {place: 1, required: true}
    .timesheet:
      ():
        assignment=: {place: 1, default: null}
        project=: {default: null}
  .trainings:
    .again:
      ():
        training=: {place: 1, required: true}
        dataset=: {default: null}
        budget=: {default: null}
    .close_labelling:
      ():
        training=: {place: 1, required: true}
    .create:
      ():
        data=: {place: 1, default: null}
        start=: {default: true}
        '**': {}
    .delete:
      ():
        training=: {place: 1, required: true}
    .get:
      ():
        training=: {place: 1, required: true}
    .list:
      ():
        scene=: {default: null}
        state=: {default: null}
    .start:
      ():
        training=: {place: 1, required: true}
    .stop:
      ():
        training=: {place: 1, required: true}
    .wait:
      ():
        training=: {place: 1, required: true}
  .jobs:
    .cancel:
      ():
        job=: {place: 1, required: true}
    .change:
      ():
        job=: {place: 1, required: true}
        priority=: {required: true}
    .delete:
      ():
        job=: {place: 1, required: true}
    .get:
      ():
        job=: {place: 1, required: true}
    .list:
      ():
        q=: {place: 1, default: null}
        state=: {default: null}
    .logs:
      ():
        job=: {place: 1, required: true}
        shard=: {default: 0}
        follow=: {default: false}
    .move:
      ():
        job=: {place: 1, required: true}
        node=: {default: null}
        cluster=: {default: null}
        shard=: {default: null}
    .outputs:
      ():
        job=: {place: 1, required: true}
        out=: {place: 2, default: .}
    .resume:
      ():
        job=: {place: 1, required: true}
    .submit:
      ():
        command=: {place: 1, required: true}
        folder=: {place: 2, default: null}
        '**': {}
    .suspend:
      ():
        job=: {place: 1, required: true}
    .wait:
      ():
        job=: {place: 1, required: true}
  .models:
    .close:
      ():
        model=: {place: 1, required: true}
    .delete:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
    .export:
      ():
        model=: {place: 1, required: true}
        out=: {place: 2, default: .}
        version=: {default: null}
        format=: {default: wheel}
    .import_:
      ():
        source=: {place: 1, default: null}
        '**': {}
    .inspect:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
        target=: {default: null}
    .interface:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, default: null}
    .keys:
      ():
        model=: {place: 1, required: true}
    .list:
      ():
        q=: {place: 1, default: null}
        state=: {default: null}
    .new_key:
      ():
        model=: {place: 1, required: true}
        name=: {place: 2, default: ''}
        version=: {default: null}
    .optimise:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, default: null}
        '**': {}
    .publish:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, default: null}
        type=: {default: null}
    .report:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
    .revoke_key:
      ():
        model=: {place: 1, required: true}
        key=: {place: 2, required: true}
    .roll_back:
      ():
        model=: {place: 1, required: true}
    .verify:
      ():
        model=: {place: 1, required: true}
    .version:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
    .versions:
      ():
        model=: {place: 1, required: true}
  .capabilities:
    .get:
      ():
        name=: {place: 1, required: true}
    .install:
      ():
        name=: {place: 1, required: true}
        weights=: {place: 2, default: null}
        code=: {default: null}
        again=: {default: false}
        wait=: {default: true}
    .list:
      ():
        q=: {place: 1, default: null}
        group=: {default: null}
        state=: {default: null}
    .remove:
      ():
        name=: {place: 1, required: true}
  .lineage:
    .annotator:
      ():
        person=: {place: 1, required: true}
    .dataset:
      ():
        name=: {place: 1, required: true}
        version=: {place: 2, default: null}
    .labels:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
        page=: {default: 1}
        page_size=: {default: 25}
    .reproduce:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
        out=: {place: 3, default: null}
    .request:
      ():
        request_id=: {place: 1, required: true}
    .version:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
  .market:
    .card:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, default: null}
    .categories:
      ():
        q=: {place: 1, default: null}
    .change:
      ():
        model=: {place: 1, required: true}
        summary=: {default: null}
        notes=: {default: null}
        category=: {default: null}
        subcategory=: {default: null}
    .change_terms:
      ():
        model=: {place: 1, required: true}
        approval=: {default: null}
        '**': {}
    .get:
      ():
        model=: {place: 1, required: true}
    .list:
      ():
        q=: {place: 1, default: null}
        category=: {default: null}
        subcategory=: {default: null}
        source=: {default: null}
        order=: {default: null}
    .share:
      ():
        model=: {place: 1, required: true}
        workspaces=: {place: 2}
        public=: {default: false}
  .shelves:
    .add:
      ():
        model=: {place: 1, required: true}
        section=: {place: 2, required: true}
        entries=: {place: 3, required: true}
        '**': {}
    .delete:
      ():
        model=: {place: 1, required: true}
        section=: {place: 2, required: true}
        ids=: {place: 3}
        where=: {default: null}
        everything=: {default: false}
    .faces:
      ():
        enabled=: {place: 1, default: null}
    .get:
      ():
        model=: {place: 1, required: true}
    .list:
      ():
        model=: {place: 1, required: true}
        section=: {place: 2, required: true}
        q=: {place: 3, default: null}
  .subscriptions:
    .add:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, default: null}
        message=: {default: ''}
    .approve:
      ():
        subscription=: {place: 1, required: true}
        message=: {place: 2, default: ''}
    .cancel:
      ():
        subscription=: {place: 1, required: true}
    .change_limits:
      ():
        subscription=: {place: 1, required: true}
        '**': {}
    .end:
      ():
        subscription=: {place: 1, required: true}
        message=: {place: 2, default: ''}
    .get:
      ():
        subscription=: {place: 1, required: true}
    .list:
      ():
        model=: {place: 1, default: null}
        received=: {default: false}
        state=: {default: null}
    .reject:
      ():
        subscription=: {place: 1, required: true}
        message=: {place: 2, default: ''}
    .reset_limits:
      ():
        subscription=: {place: 1, required: true}
  .ratings:
    .give:
      ():
        model=: {place: 1, required: true}
        function=: {required: true}
        accuracy=: {required: true}
        comment=: {default: null}
    .list:
      ():
        model=: {place: 1, required: true}
    .mine:
      ():
        model=: {place: 1, required: true}
    .remove:
      ():
        model=: {place: 1, required: true}
        rating=: {place: 2, default: null}
    .summary:
      ():
        model=: {place: 1, required: true}
  .statistics:
    .market:
      ():
        days=: {place: 1, default: 30}
    .model:
      ():
        model=: {place: 1, required: true}
        days=: {place: 2, default: 30}
    .ranking:
      ():
        days=: {place: 1, default: 30}
        order=: {default: calls}
        q=: {default: null}
    .subscribers:
      ():
        model=: {place: 1, required: true}
        days=: {place: 2, default: 30}
  .loops:
    .cycles:
      ():
        scene=: {place: 1, required: true}
    .get:
      ():
        scene=: {place: 1, required: true}
    .set:
      ():
        scene=: {place: 1, required: true}
        '**': {}
    .start:
      ():
        scene=: {place: 1, required: true}
    .stop:
      ():
        scene=: {place: 1, required: true}
  .gate:
    .approve:
      ():
        scene=: {place: 1, required: true}
        version=: {place: 2, required: true}
        comment=: {place: 3, default: ''}
    .decisions:
      ():
        scene=: {place: 1, required: true}
        version=: {default: null}
        kind=: {default: null}
    .get:
      ():
        scene=: {place: 1, required: true}
    .reject:
      ():
        scene=: {place: 1, required: true}
        version=: {place: 2, required: true}
        comment=: {place: 3, default: ''}
    .set:
      ():
        scene=: {place: 1, required: true}
        '**': {}
  .serving:
    .alias:
      ():
        model=: {place: 1, required: true}
        alias=: {place: 2, required: true}
        version=: {place: 3, required: true}
    .canary:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
        percent=: {place: 3, required: true}
    .end_canary:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
    .end_shadow:
      ():
        model=: {place: 1, required: true}
    .overview:
      ():
        q=: {place: 1, default: null}
        tier=: {default: null}
    .place:
      ():
        model=: {place: 1, required: true}
        loading=: {default: null}
        timetable=: {default: null}
        timezone=: {default: null}
        fewest_lanes=: {default: null}
        most_lanes=: {default: null}
        cpus=: {default: null}
        gpu=: {default: null}
        cluster=: {default: null}
    .promote:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, default: null}
    .remove_alias:
      ():
        model=: {place: 1, required: true}
        alias=: {place: 2, required: true}
    .serve:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
    .shadow:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
    .status:
      ():
        model=: {place: 1, required: true}
    .withdraw:
      ():
        model=: {place: 1, required: true}
        version=: {place: 2, required: true}
  .predictions:
    .clear:
      ():
        model=: {place: 1, required: true}
    .list:
      ():
        model=: {place: 1, required: true}
        request_id=: {place: 2, default: null}
        with_truth=: {default: false}
        limit=: {default: 25}
    .send_truth:
      ():
        model=: {place: 1, required: true}
        truths=: {place: 2, required: true}
        new_classes=: {default: false}
        '**': {}
    .set:
      ():
        model=: {place: 1, required: true}
        sample=: {default: null}
        days=: {default: null}
        megabytes=: {default: null}
        truth_from=: {default: null}
    .status:
      ():
        model=: {place: 1, required: true}
    .withdraw_truth:
      ():
        model=: {place: 1, required: true}
        sender=: {place: 2, required: true}
  .monitors:
    .alarms:
      ():
        scene=: {place: 1, required: true}
    .get:
      ():
        scene=: {place: 1, required: true}
    .look:
      ():
        scene=: {place: 1, required: true}
    .notify:
      ():
        scene=: {place: 1, required: true}
        urls=: {place: 2, required: true}
    .start:
      ():
        scene=: {place: 1, required: true}
        window=: {default: null}
        ignore=: {default: null}
    .stop:
      ():
        scene=: {place: 1, required: true}
    .windows:
      ():
        scene=: {place: 1, required: true}
  .batches:
    .cancel:
      ():
        batch=: {place: 1, required: true}
    .create:
      ():
        model=: {place: 1, required: true}
        data=: {place: 2, default: null}
        '**': {}
    .delete:
      ():
        batch=: {place: 1, required: true}
    .download:
      ():
        batch=: {place: 1, required: true}
        out=: {place: 2, default: .}
        spreadsheet=: {default: false}
    .get:
      ():
        batch=: {place: 1, required: true}
    .list:
      ():
        model=: {default: null}
        state=: {default: null}
        timetable=: {default: null}
    .wait:
      ():
        batch=: {place: 1, required: true}
  .timetables:
    .create:
      ():
        model=: {place: 1, required: true}
        cron=: {place: 2, required: true}
        '**': {}
    .delete:
      ():
        timetable=: {place: 1, required: true}
    .list:
      ():
        model=: {default: null}
    .pause:
      ():
        timetable=: {place: 1, required: true}
    .resume:
      ():
        timetable=: {place: 1, required: true}
  .sources:
    .add:
      ():
        name=: {place: 1, required: true}
        address=: {place: 2, default: null}
        '**': {}
    .change:
      ():
        name=: {place: 1, required: true}
        '**': {}
    .delete:
      ():
        name=: {place: 1, required: true}
    .get:
      ():
        name=: {place: 1, required: true}
    .list:
      ():
        q=: {place: 1, default: null}
    .pull:
      ():
        name=: {place: 1, required: true}
    .push:
      ():
        name=: {place: 1, required: true}
        rows=: {place: 2, required: true}
        key=: {place: 3, required: true}
    .results:
      ():
        name=: {place: 1, required: true}
        after=: {place: 2, default: 0}
  .relays:
    .add:
      ():
        source=: {place: 1, default: null}
        '**': {}
    .delete:
      ():
        relay=: {place: 1, required: true}
    .list:
      (): {}
  .members:
    .add:
      ():
        username=: {place: 1, required: true}
        role=: {place: 2, required: true}
        name=: {default: null}
        email=: {default: null}
        service=: {default: false}
    .add_all:
      ():
        table=: {place: 1, required: true}
        encoding=: {default: null}
    .invitations:
      (): {}
    .invite:
      ():
        name=: {place: 1, required: true}
        role=: {place: 2, required: true}
    .list:
      ():
        q=: {place: 1, default: null}
    .remove:
      ():
        username=: {place: 1, required: true}
    .revoke_invitation:
      ():
        invitation=: {place: 1, required: true}
    .set_role:
      ():
        username=: {place: 1, required: true}
        role=: {place: 2, required: true}
noria.Model:
  ():
    model=: {place: 1, required: true}
    key=: {place: 2, default: null}
    version=: {default: null}
    patience=: {default: 90}
    timeout=: {default: 120}
  .__enter__:
    (): {}
  .__exit__:
    ():
      '*': {}
  .close:
    (): {}
  .describe:
    ():
      version=: {place: 1, default: null}
  .predict:
    ():
      data=: {place: 1, required: true}
      version=: {default: null}
      explain=: {default: false}
      ids=: {default: false}
  .send_truth:
    ():
      truths=: {place: 1, required: true}
noria.NoriaError:
  bases: [Exception]
  .retry_after_s: {}
noria.Refusal:
  bases: [NoriaError, Exception]
  .retry_after_s: {}
noria.Throttled:
  bases: [Refusal, NoriaError, Exception]
  .retry_after_s: {}
noria.job.Gpu:
  ():
    number=: {place: 1, required: true}
    vendor=: {place: 2, required: true}
    model=: {place: 3, required: true}
    fraction=: {place: 4, required: true}
    memory_mb=: {place: 5, required: true}
noria.job.Slot:
  ():
    node=: {place: 1, required: true}
    cpus=: {place: 2, required: true}
    memory_mb=: {place: 3, required: true}
    disk_mb=: {place: 4, required: true}
    gpus=: {place: 5, required: true}
noria.job.checkpoint:
  (): {}
noria.job.count:
  (): {}
noria.job.dataset:
  ():
    name=: {place: 1, required: true}
noria.job.leads:
  (): {}
noria.job.number:
  (): {}
noria.job.outputs:
  (): {}
noria.job.part:
  ():
    items=: {place: 1, required: true}
noria.job.register:
  ():
    name=: {place: 1, required: true}
noria.job.report:
  ():
    step=: {place: 1, default: null}
    total=: {place: 2, default: null}
    '**': {}
noria.job.resume:
  (): {}
noria.job.should_suspend:
  (): {}
noria.job.slot:
  (): {}
noria.distributed.Parallel:
  ():
    model=: {place: 1, required: true}
    loss=: {place: 2, required: true}
    sample=: {default: null}
    sharded=: {default: false}
    blocks=: {}
  .backward:
    ():
      '*': {}
noria.distributed.join:
  (): {}
noria.distributed.resume:
  ():
    model=: {place: 1, required: true}
    optimizer=: {place: 2, required: true}
noria.distributed.save:
  ():
    model=: {place: 1, required: true}
    optimizer=: {place: 2, required: true}
    '**': {}
noria.distributed.should_suspend:
  (): {}
noria.distributed.weights:
  ():
    model=: {place: 1, required: true}
noria_plugins.airflow.SlotOperator:
  ():
    command=: {default: null}
    cpus=: {default: null}
    memory=: {default: null}
    disk=: {default: null}
    gpus=: {default: 0}
    gpu_memory=: {default: null}
    gpu_model=: {default: ''}
    level=: {default: 0}
    cluster=: {default: training}
    priority=: {default: normal}
    shards=: {default: 1}
    together=: {default: false}
    fewest_shards=: {default: null}
    wait=: {default: true}
    time_limit=: {default: null}
    env=: {default: null}
    environment=: {default: null}
    folder=: {default: null}
    datasets=: {}
    job=: {default: null}
    '**': {}
noria_components.kinds.outside.table_kind:
  ():
    name=: {required: true}
    target=: {required: true}
    metric=: {required: true}
    module=: {required: true}
    trials=: {default: 50}
noria_plugins.scheduler.decision.Claim:
  ():
    id=: {place: 1, required: true}
    ask=: {place: 2, required: true}
    arrived=: {place: 3, required: true}
    workspace=: {place: 4, default: ''}
    priority=: {place: 5, default: 1}
    fewest=: {place: 6, default: 1}
    most=: {place: 7, default: 1}
    places=: {place: 8}
    since=: {place: 9, default: 0}
    waited_s=: {place: 10, default: 0}
    held_s=: {place: 11, default: 0}
    time_limit_s=: {place: 12, default: null}
    checkpoints=: {place: 13, default: true}
    stopping=: {place: 14, default: false}
    spare=: {place: 15, default: false}
    grows=: {place: 16, default: false}
    patient=: {place: 17, default: true}
    only=: {place: 18, default: null}
noria_plugins.scheduler.decision.Decision:
  ():
    grants=: {place: 1}
    reasons=: {place: 2}
    short=: {place: 3}
    preempt=: {place: 4}
noria_plugins.scheduler.decision.Policy:
  .decide:
    ():
      snapshot=: {place: 1, required: true}
      now=: {place: 2, required: true}
    required: true
noria_plugins.scheduler.decision.Quota:
  ():
    gpu_milli=: {place: 1, default: 0}
    cpu_milli=: {place: 2, default: 0}
    weight=: {place: 3, default: 1}
    most_gpu_milli=: {place: 4, default: null}
    most_cpu_milli=: {place: 5, default: null}
noria_plugins.scheduler.decision.Snapshot:
  ():
    machines=: {place: 1, required: true}
    waiting=: {place: 2, required: true}
    running=: {place: 3}
    others=: {place: 4}
    quotas=: {place: 5}
noria_plugins.scheduler.policies.ResponseTime:
  (): {}
  .decide:
    ():
      snapshot=: {place: 1, required: true}
      now=: {place: 2, required: true}
noria_core.nodes.resources.Ask:
  ():
    cpu_milli=: {place: 1, required: true}
    memory_mb=: {place: 2, required: true}
    disk_mb=: {place: 3, default: 0}
    gpus=: {place: 4, default: 0}
    gpu_milli=: {place: 5, default: 0}
    gpu_memory_mb=: {place: 6, default: 0}
    gpu_model=: {place: 7, default: ''}
    level=: {place: 8, default: 0}
noria_core.nodes.resources.Card:
  ():
    number=: {place: 1, required: true}
    model=: {place: 2, required: true}
    memory_mb=: {place: 3, required: true}
    foreign_mb=: {place: 4, default: 0}
noria_core.nodes.resources.Machine:
  ():
    name=: {place: 1, required: true}
    cpu_milli=: {place: 2, required: true}
    memory_mb=: {place: 3, required: true}
    disk_mb=: {place: 4, default: 0}
    cards=: {place: 5}
    level=: {place: 6, default: 0}
noria_core.nodes.resources.Place:
  ():
    node=: {place: 1, required: true}
    shares=: {place: 2}
noria_components.capabilities.answers.Answer:
  (): {}
noria_components.capabilities.answers.Box:
  ():
    label=: {required: true}
    score=: {required: true}
    xyxy=: {required: true}
    text=: {default: null}
    page=: {default: null}
noria_components.capabilities.answers.Cell:
  ():
    row=: {required: true}
    column=: {required: true}
    text=: {required: true}
    rows=: {default: 1}
    columns=: {default: 1}
    xyxy=: {default: null}
noria_components.capabilities.answers.Check:
  ():
    name=: {required: true}
    result=: {required: true}
    detail=: {default: null}
noria_components.capabilities.answers.Classified:
  ():
    label=: {required: true}
    probabilities=: {required: true}
noria_components.capabilities.answers.Item:
  ():
    text=: {required: true}
    score=: {required: true}
    id=: {default: null}
noria_components.capabilities.answers.KeyPoints:
  ():
    points=: {required: true}
    names=: {default: null}
    scores=: {default: null}
    links=: {default: null}
    label=: {default: null}
    time=: {default: null}
noria_components.capabilities.answers.Polygon:
  ():
    points=: {required: true}
    label=: {default: null}
    text=: {default: null}
    score=: {default: null}
    page=: {default: null}
noria_components.capabilities.answers.Probabilities: {}
noria_components.capabilities.answers.Segment:
  ():
    start=: {required: true}
    end=: {required: true}
    text=: {default: null}
    label=: {default: null}
    score=: {default: null}
noria_components.capabilities.answers.Span:
  ():
    start=: {required: true}
    end=: {required: true}
    text=: {required: true}
    label=: {default: null}
    score=: {default: null}
noria_components.capabilities.answers.Speech: {}
noria_components.capabilities.answers.Table:
  ():
    cells=: {required: true}
    page=: {default: null}
noria_components.capabilities.answers.Triple:
  ():
    subject=: {required: true}
    relation=: {required: true}
    object=: {required: true}
    score=: {default: null}
noria_components.capabilities.answers.Value:
  ():
    name=: {required: true}
    text=: {default: null}
    score=: {default: null}
    xyxy=: {default: null}
    page=: {default: null}
noria_components.capabilities.checks.check:
  ():
    card=: {place: 1, required: true}
    folder=: {place: 2, required: true}
    weights=: {place: 3, default: null}
noria_components.capabilities.progress.report_progress:
  ():
    done=: {place: 1, required: true}
    total=: {place: 2, required: true}
noria_components.capabilities.protocol.Adapter:
  .answer:
    ():
      row=: {place: 1, required: true}
    required: true
noria_components.capabilities.protocol.Document:
  ():
    source=: {place: 1, required: true}
  .count: {}
  .first: {}
  .pages:
    (): {}
noria_components.capabilities.protocol.Picture: {}
noria_components.capabilities.protocol.Row:
  (): {}
noria_components.capabilities.protocol.Sound:
  ():
    source=: {place: 1, required: true}
  .samples: {}
  .seconds: {}
noria_components.capabilities.protocol.Text: {}
noria_components.capabilities.protocol.Video:
  ():
    source=: {place: 1, required: true}
  .frames:
    ():
      per_second=: {place: 1, default: null}
  .seconds: {}
noria_components.capabilities.records.Capability:
  ():
    name=: {required: true}
    title=: {required: true}
    summary=: {required: true}
    group=: {required: true}
    languages=: {}
    subcategory=: {default: ''}
    model=: {required: true}
    licence=: {required: true}
    quality=: {required: true}
    rules=: {default: ''}
    limits=: {default: ''}
    row=: {required: true}
    answer=: {required: true}
    adapter=: {required: true}
    example=: {}
    weights=: {}
    prepare=: {default: null}
    extra=: {default: null}
    environment=: {default: null}
    shelf=: {}
    shelf_of=: {default: null}
    small=: {default: false}
noria_components.capabilities.records.Hub:
  ():
    repository=: {required: true}
    files=: {required: true}
noria_components.capabilities.records.Quality:
  ():
    measure=: {required: true}
    value=: {required: true}
    data=: {required: true}
    size=: {required: true}
noria_components.capabilities.records.Template:
  ():
    name=: {required: true}
    title=: {required: true}
    summary=: {required: true}
    group=: {required: true}
    languages=: {}
    kind=: {required: true}
    classes=: {}
    advice=: {required: true}
noria_components.capabilities.records.Wheel:
  ():
    package=: {required: true}
    files=: {}
noria_components.capabilities.shelves.Derived: {}
noria_components.capabilities.shelves.Kept:
  ():
    id=: {place: 1, required: true}
    section=: {place: 2, required: true}
    fields=: {place: 3, required: true}
    derived=: {place: 4, required: true}
    added_at=: {place: 5, required: true}
noria_components.capabilities.shelves.Section:
  ():
    name=: {place: 1, required: true}
    title=: {place: 2, required: true}
    entry=: {place: 3, required: true}
    most=: {place: 4, default: 10000}
    unique=: {place: 5}
    folder=: {place: 6, default: null}
    events=: {place: 7, default: false}
    reader=: {place: 8, default: null}
noria_components.capabilities.shelves.Shelf:
  ():
    folder=: {place: 1, default: null}
    added=: {place: 2}
    removed=: {place: 3}
  .entries:
    ():
      section=: {place: 1, default: null}
