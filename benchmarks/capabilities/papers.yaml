# Made-up documents for the built-in templates, and the values in them. The numbers are the standards' own
# examples or invented. Three spaces part two texts, and a line that starts with # is in large print.

- template: receipt
  page: |
    # Example Hardware Ltd
    Receipt No: A-10422
    Date: 05/03/2024 14:02
    Item              Qty     Total
    Hinge             2       7.00
    Wood glue         1       5.48
    Subtotal                  12.48
    Rounding                  0.02
    TOTAL                     12.50
    Cash                      20.00
    Change                    7.50
    Tax summary       Net     Tax
    Total             11.79   0.71
  values: {merchant: Example Hardware Ltd, number: A-10422, date: "2024-03-05", subtotal: "12.48", total: "12.50", paid: "20.00", change: "7.50"}

- template: receipt
  page: |
    # 示例便利店
    单号：20240305001
    时间：2024-03-05 09:15
    矿泉水        2       4.00
    面包          1       8.50
    合计：                12.50
    实收：                20.00
    找零：                7.50
    谢谢惠顾
  values: {merchant: 示例便利店, number: "20240305001", date: "2024-03-05", total: "12.50", paid: "20.00", change: "7.50"}

- template: vat-invoice
  page: |
    # 电子发票（增值税专用发票）
                                                          发票号码：24110000000000000123
                                                          开票日期：2024年03月05日
    名称：示例贸易有限公司                   名称：样本机械有限公司
    纳税人识别号：91350100M000100Y43         纳税人识别号：91110000MA0000001L
    项目名称          数量      单价         金额           税率      税额
    水泵              2         5025.00      10050.00       13%       1306.50
    合   计                                  ￥10050.00               ￥1306.50
    价税合计（大写）     壹万壹仟叁佰伍拾陆圆伍角整        （小写）￥11356.50
    开票人：某某
  values: {number: "24110000000000000123", date: "2024-03-05", buyer: 示例贸易有限公司, buyer_tax_id: 91350100M000100Y43, seller: 样本机械有限公司, seller_tax_id: 91110000MA0000001L, net: "10050.00", tax: "1306.50", total: "11356.50", total_in_capitals: "11356.50"}

- template: vat-invoice
  page: |
    # VAT INVOICE
    Supplier: Sample Pumps Ltd
    VAT No: GB123456789
    Invoice number: INV-2024-017
    Invoice date: 5 March 2024
    Due date: 4 April 2024
    Bill to:
    Example Trading Ltd
    Pump               2        1,200.00
    Net amount                  1,200.00
    VAT 20%                     240.00
    Total                       1,440.00
  values: {number: INV-2024-017, date: "2024-03-05", buyer: Example Trading Ltd, seller: Sample Pumps Ltd, seller_tax_id: GB123456789, net: "1200.00", tax: "240.00", total: "1440.00"}

- template: taxi-ticket
  page: |
    # 示例市出租汽车发票
    发票代码 111002481001
    发票号码 01234567
    车号         京B-12345
    日期         2024-03-05
    时间         08:10-08:42
    单价         2.30
    里程         14.6
    等候         00:05:12
    金额         ￥43.00
  values: {code: "111002481001", number: "01234567", vehicle: 京B12345, date: "2024-03-05", start: "08:10", end: "08:42", unit_price: "2.30", distance: "14.6", total: "43.00"}

- template: taxi-ticket
  page: |
    # Example Taxi
    Cab No: AB 1234
    Date: Mar 5, 2024
    Pickup        08:10
    Dropoff       08:42
    Distance      9.1 km
    Fare          21.40
    Total         23.00
  values: {vehicle: AB1234, date: "2024-03-05", start: "08:10", end: "08:42", distance: "9.1", total: "23.00"}

- template: train-ticket
  page: |
    A012345                       检票：12A
    北京南站        G101        上海虹桥站
    2024年03月05日 07:00开      05车12F号
    ￥553.0元                    二等座
    限乘当日当次车
    1101051949****002X 某某某
  values: {number: A012345, from: 北京南站, to: 上海虹桥站, train: G101, date: "2024-03-05", departure: "07:00", coach: "05", seat: 12F, class: 二等座, price: "553.00", passenger: 某某某}

- template: train-ticket
  page: |
    # Example Rail
    Ticket No: 88123456
    From: Leeds           To: York
    Train No: 1E25        Class: Standard
    Date: 05-Mar-24       Departure: 07:42
    Coach: B              Seat: 41
    Price: 14.90
  values: {number: "88123456", from: Leeds, to: York, train: 1E25, date: "2024-03-05", departure: "07:42", coach: B, seat: "41", class: Standard, price: "14.90"}

- template: identity-card
  page: |
    姓名   某某某
    性别   女    民族   汉
    出生   1949 年 12 月 31 日
    住址   北京市朝阳区示例路
           一号院二单元
    公民身份号码   11010519491231002X

    签发机关   示例市公安局
    有效期限   2015.06.01-2035.06.01
  values: {name: 某某某, sex: 女, ethnicity: 汉, born: "1949-12-31", address: 北京市朝阳区示例路一号院二单元, number: 11010519491231002X, issuer: 示例市公安局, valid_from: "2015-06-01", valid_until: "2035-06-01"}

- template: passport
  page: |
    # PASSPORT
    Surname            Passport No.
    SPECIMEN           L898902C3
    Given names
    SAMPLE HOLDER

    P<UTOSPECIMEN<<SAMPLE<HOLDER<<<<<<<<<<<<<<<<
    L898902C36UTO7408122F1204159ZE184226B<<<<<10
  values: {mrz_1: P<UTOSPECIMEN<<SAMPLE<HOLDER, mrz_2: L898902C36UTO7408122F1204159ZE184226B<<<<<10, country: UTO, surname: SPECIMEN, given_names: SAMPLE HOLDER, number: L898902C3, nationality: UTO, born: "1974-08-12", sex: F, valid_until: "2012-04-15", printed_number: L898902C3}

- template: bank-card
  page: |
    示例银行                  借记卡
    # 6200 0000 0000 0005
    VALID THRU 09/29
    SAMPLE HOLDER             银联
  values: {number: "6200000000000005", bank: 示例银行, valid_until: 09/29, holder: SAMPLE HOLDER}

- template: business-card
  page: |
    示例科技有限公司
    # 某某某
    销售经理
    手机：138 0013 8000
    电话：010-12345678
    邮箱：sales@example.com
    网址：www.example.com
    地址：北京市示例路1号
  values: {name: 某某某, title: 销售经理, company: 示例科技有限公司, mobile: 138 0013 8000, phone: 010-12345678, email: sales@example.com, website: www.example.com, address: 北京市示例路1号}

- template: business-card
  page: |
    # Sample Holder
    Sales Director
    Example Trading Ltd
    Tel: +44 20 7946 0000
    Email: sales@example.com
    1 Example Road, Leeds
  values: {name: Sample Holder, title: Sales Director, company: Example Trading Ltd, phone: +44 20 7946 0000, email: sales@example.com, address: "1 Example Road, Leeds"}

- template: business-licence
  page: |
    # 营业执照
    统一社会信用代码
    91350100M000100Y43
    名   称      示例贸易有限公司          注册资本   壹佰万元整
    类   型      有限责任公司              成立日期   2015年10月01日
    法定代表人   某某某                    住   所    福州市示例路1号
    经营范围     机械设备销售及维修
                 技术咨询服务
  values: {credit_code: 91350100M000100Y43, name: 示例贸易有限公司, type: 有限责任公司, representative: 某某某, capital: 壹佰万元整, founded: "2015-10-01", address: 福州市示例路1号, scope: 机械设备销售及维修技术咨询服务}

- template: driving-licence
  page: |
    # 机动车驾驶证
    证号   11010519491231002X
    姓名   某某某     性别   女     国籍   中国
    住址   北京市朝阳区示例路1号
    出生日期   1949-12-31
    初次领证日期   1990-05-04
    准驾车型   C1
    有效期限   2020-05-04 至 2030-05-04
  values: {number: 11010519491231002X, name: 某某某, sex: 女, nationality: 中国, address: 北京市朝阳区示例路1号, born: "1949-12-31", first_issued: "1990-05-04", class: C1, valid_from: "2020-05-04", valid_until: "2030-05-04"}

- template: vehicle-licence
  page: |
    # 机动车行驶证
    号牌号码   京A12345       车辆类型   小型轿车
    所有人     示例贸易有限公司
    住   址    北京市示例路1号
    使用性质   非营运         品牌型号   示例牌SL7150
    车辆识别代号   1M8GDM9AXKP042788
    发动机号码   E1234567
    注册日期   2019-04-02     发证日期   2021-08-16
  values: {plate: 京A12345, type: 小型轿车, owner: 示例贸易有限公司, address: 北京市示例路1号, use: 非营运, model: 示例牌SL7150, vin: 1M8GDM9AXKP042788, engine: E1234567, registered: "2019-04-02", issued: "2021-08-16"}

- template: degree-certificate
  page: |
    # 学士学位证书
    某某某，女，1998年7月9日生。
    在示例大学机械工程专业完成了本科学习计划，
    经审核授予工学学士学位。
    示例大学          校长
    证书编号：1000042020000123
    二〇二〇年六月三十日
  values: {name: 某某某, born: "1998-07-09", institution: 示例大学, subject: 机械工程, degree: 工学学士, number: "1000042020000123", date: "2020-06-30"}

- template: degree-certificate
  page: |
    # Example University
    This is to certify that
    Sample Holder
    has been admitted to the degree of
    Bachelor of Science in Chemistry
    30 June 2020
    Certificate No: 20-00123
  values: {name: Sample Holder, institution: Example University, subject: Chemistry, degree: Bachelor of Science, number: 20-00123, date: "2020-06-30"}

- template: supplier-certificate
  page: |
    # 质量管理体系认证证书
    证书编号：00124Q30001R0M
    兹证明
    示例贸易有限公司
    统一社会信用代码：91350100M000100Y43
    符合标准 GB/T 19001-2016
    认证范围：水泵的销售
    发证日期：2024年3月5日
    有效期至：2027年3月4日
    发证机构：样本认证中心
  values: {number: 00124Q30001R0M, holder: 示例贸易有限公司, credit_code: 91350100M000100Y43, standard: GB/T 19001-2016, scope: 水泵的销售, issuer: 样本认证中心, issued: "2024-03-05", valid_until: "2027-03-04"}

- template: supplier-certificate
  page: |
    # Approved Supplier Certificate
    Certificate No: S-2024-88
    Issued to: Sample Pumps Ltd
    Standard: ISO 9001:2015
    Scope: Supply of water pumps
    Date of issue: 2024-03-05
    Valid until: 2027-03-04
  values: {number: S-2024-88, holder: Sample Pumps Ltd, standard: "ISO 9001:2015", scope: Supply of water pumps, issued: "2024-03-05", valid_until: "2027-03-04"}

- template: number-plate
  page: |
    # 粤B·D12345
  values: {plate: 粤BD12345}

- template: number-plate
  page: |
    # AB12 CDE
    Example Motors
  values: {plate: AB12CDE}
